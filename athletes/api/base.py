"""The two shapes of route: something under an athlete, and one of an athlete's rows by its id."""

from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import services
from athletes.access import get_athlete, get_row
from athletes.models import AthleteRow
from pulseline.api.export import JSON_OR_CSV
from pulseline.api.views import TeamView


class LocalTime(serializers.DateTimeField):
    """A time without an offset is the athlete's local time. Replies are in UTC."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            with timezone.override(self.context["view"].athlete.zone):
                return super().to_internal_value(value)
        except OverflowError:
            self.fail("overflow")


@extend_schema_field(int)
class OwnRow(serializers.PrimaryKeyRelatedField):
    """The id of another of the athlete's rows, or null."""

    def __init__(self, model: type[AthleteRow], **options: Any) -> None:
        super().__init__(required=False, allow_null=True, pk_field=serializers.IntegerField(), **options)
        self.model = model

    def get_queryset(self) -> QuerySet[AthleteRow]:
        return self.model.objects.filter(athlete=self.context["view"].athlete)


class QuickReading(serializers.Serializer):
    """Passes numbers, flags and text on as they are. DRF's conversions take most of the time of a wide, long list."""

    PLAIN = (serializers.FloatField, serializers.IntegerField, serializers.BooleanField, serializers.CharField)

    @cached_property
    def _plain(self) -> dict[str, list[str]]:
        return {name: field.source_attrs for name, field in self.fields.items() if isinstance(field, self.PLAIN)}

    @cached_property
    def _readable_fields(self) -> list[serializers.Field]:
        return [field for name, field in self.fields.items() if name not in self._plain]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        row = dict.fromkeys(self.fields.fields) | super().to_representation(instance)
        for name, path in self._plain.items():
            value = instance
            for step in path:
                value = getattr(value, step, None)
            row[name] = value
        return row


class AthleteView(TeamView):
    # For a POST that only calculates, which read-only roles may send
    changes_nothing = False

    def authorise(self) -> None:
        write = self.request.method not in SAFE_METHODS and not self.changes_nothing
        self.athlete = get_athlete(self.actor, self.kwargs["pk"], write=write)


class HasRows(TeamView):
    model: ClassVar[Any]

    def rows(self) -> QuerySet[Any]:
        return self.model.objects.all()

    def get_queryset(self) -> QuerySet[Any]:
        return self.model.objects.none()


class ComputedList(TeamView):
    """A list that is worked out as a whole, and so has a single page."""

    renderer_classes = JSON_OR_CSV

    def whole_list(self, rows: list[dict[str, Any]]) -> Response:
        return Response({"next": None, "previous": None, "results": rows})


class RowList(mixins.ListModelMixin, HasRows, AthleteView):
    renderer_classes = JSON_OR_CSV

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any]:
        return self.rows().filter(athlete_id=self.athlete.pk)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)


class RowListCreate(mixins.CreateModelMixin, RowList):
    def post(self, request: Request, pk: int) -> Response:
        return self.create(request)

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = self.model(athlete=self.athlete, **serializer.validated_data)
        services.save(serializer.instance)


class RowView(HasRows):
    def authorise(self) -> None:
        self.row: Any = get_row(
            self.actor, self.rows(), self.kwargs["pk"], write=self.request.method not in SAFE_METHODS
        )
        self.athlete = self.row.athlete

    def get_object(self) -> AthleteRow:
        return self.row


class RowReadDelete(mixins.RetrieveModelMixin, RowView):
    def get(self, request: Request, pk: int) -> Response:
        return self.retrieve(request)

    def delete(self, request: Request, pk: int) -> Response:
        services.delete(self.row)
        return Response(status=204)


class RowDetail(mixins.UpdateModelMixin, RowReadDelete):
    def patch(self, request: Request, pk: int) -> Response:
        return self.partial_update(request)

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        services.edit(self.row, serializer.validated_data)
