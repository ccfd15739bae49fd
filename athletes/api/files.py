"""Uploads with their results, and the originals of rides and lab tests."""

from pathlib import PurePosixPath
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import HasRows, LocalTime, RowList, RowReadDelete, RowView
from athletes.models import FileResult, LabTest, Outcome, Ride, Source, Upload
from athletes.uploads import create_upload
from pulseline.api.export import JSON_OR_CSV
from pulseline.api.views import Download
from pulseline.jobs.models import Status


class NewUploadSerializer(serializers.Serializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        source="sent",
        help_text="FIT, TCX, GPX or CSV, gzipped or zipped. Up to 100 parts named file make one upload.",
    )
    sport = serializers.CharField(required=False, help_text="For files that name none; cycling by default")
    start_time = LocalTime(required=False, help_text="For files that have no date")


class UploadSerializer(serializers.ModelSerializer):
    status = serializers.ChoiceField(Status.choices, read_only=True)
    message = serializers.CharField(read_only=True, help_text="What was skipped or refused, and why")
    ride_ids = serializers.SerializerMethodField(help_text="The rides that it added")
    counts = serializers.DictField(
        child=serializers.IntegerField(), source="tally", read_only=True, help_text="The files, by outcome"
    )

    class Meta:
        model = Upload
        fields = [
            *("id", "athlete_id", "job_id", "name", "created_at"),
            *("status", "files_done", "files_total", "counts", "ride_ids", "message"),
        ]

    def get_ride_ids(self, upload: Upload) -> list[int]:
        return [ride.pk for ride in upload.rides.all()]


class Uploads(HasRows):
    model, serializer_class = Upload, UploadSerializer

    def rows(self) -> QuerySet[Upload]:
        rides = Ride.objects.only("upload_id").order_by("start_time")
        return Upload.objects.select_related("job").prefetch_related(Prefetch("rides", rides))


class UploadList(Uploads, RowList):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=NewUploadSerializer, responses={202: UploadSerializer})
    def post(self, request: Request, pk: int) -> Response:
        body = self.valid_body(NewUploadSerializer)
        return Response(UploadSerializer(create_upload(self.athlete, **body)).data, status=202)


class UploadDetail(Uploads, RowReadDelete):
    """Deleting an upload stops its import, and keeps the rides that it has added."""


class FileResultSerializer(serializers.ModelSerializer):
    ride_ids = serializers.ListField(child=serializers.IntegerField(), help_text="Also those that it duplicates")

    class Meta:
        model = FileResult
        fields = FileResult.VALUES


class OutcomeSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.choices, required=False)


class FileResultList(mixins.ListModelMixin, RowView):
    model, serializer_class, renderer_classes = Upload, FileResultSerializer, JSON_OR_CSV

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any]:
        return FileResult.objects.filter(upload=self.row, **self.valid_query(OutcomeSerializer))

    @extend_schema(parameters=[OutcomeSerializer], responses=FileResultSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """What became of each file."""
        return self.list(request)


class Original(Download, RowView):
    def recorded(self) -> Source | LabTest:
        return self.row

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The file as it was uploaded."""
        recorded = self.recorded()
        name, file = PurePosixPath(recorded.original_name).name, recorded.original.open()
        return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")


class RideOriginal(Original):
    model = Ride

    def recorded(self) -> Source:
        return get_object_or_404(Source, ride=self.row, samples_file=self.row.samples_name)


class SourceOriginal(Original):
    model = Source


class LabTestOriginal(Original):
    model = LabTest
