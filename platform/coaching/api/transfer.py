from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView
from athletes.api.files import UploadSerializer
from coaching.transfer.exporting import export
from coaching.transfer.restoring import add_from_export
from pulseline.api.views import Download, TeamView
from pulseline.teams.access import require


class Export(Download, AthleteView):
    @extend_schema(request=None, responses={(200, "application/zip"): bytes})
    def post(self, request: Request, pk: int) -> StreamingHttpResponse:
        """All of the athlete's data, with the originals. It is a POST because it goes in the audit log."""
        return export(self.actor, self.athlete)


class ExportFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="An athlete’s export")


class AthleteImport(TeamView):
    parser_classes = [parsers.MultiPartParser]

    def authorise(self) -> None:
        require(self.actor.coaches)

    @extend_schema(request=ExportFileSerializer, responses={202: UploadSerializer})
    def post(self, request: Request) -> Response:
        """Adds the athlete of an export. For one who is already in the team, send it as an upload."""
        return Response(
            UploadSerializer(add_from_export(self.actor, **self.valid_body(ExportFileSerializer))).data, status=202
        )
