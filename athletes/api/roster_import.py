from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import roster_import
from pulseline.api.views import TeamView
from pulseline.teams.access import require
from pulseline.time_zones import validate_time_zone


class RosterFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True, help_text="CSV, XLSX or XLS. Weights without a unit are kg.")
    preview = serializers.BooleanField(default=False, help_text="Only say what would happen")
    time_zone = serializers.CharField(
        required=False, validators=[validate_time_zone], help_text="For new athletes without one; by default your own"
    )


class RosterRowSerializer(serializers.Serializer):
    row = serializers.IntegerField(source="number")
    effect = serializers.ChoiceField(roster_import.Effect.choices)
    athlete_id = serializers.IntegerField(source="athlete.pk", allow_null=True)
    values = serializers.DictField()
    changes = serializers.ListField(child=serializers.CharField(), help_text="The values that differ, if updated")
    problems = serializers.ListField(child=serializers.CharField(), help_text="Why it is refused")


class RosterImportSerializer(serializers.Serializer):
    rows = RosterRowSerializer(many=True)
    unused_columns = serializers.ListField(child=serializers.CharField())


class RosterImport(TeamView):
    parser_classes = [parsers.MultiPartParser]

    def authorise(self) -> None:
        require(self.actor.coaches)

    @extend_schema(request=RosterFileSerializer, responses=RosterImportSerializer)
    def post(self, request: Request) -> Response:
        """Adds and updates athletes. A refused row is left out, and the others are stored."""
        body = self.valid_body(RosterFileSerializer)
        lines, unused = roster_import.read(body["file"])
        time_zone = body.get("time_zone") or self.actor.membership.user.time_zone or "UTC"
        rows = (
            roster_import.preview(self.actor, lines)
            if body["preview"]
            else roster_import.apply(self.actor, lines, time_zone)
        )
        return Response(RosterImportSerializer({"rows": rows, "unused_columns": unused}).data)
