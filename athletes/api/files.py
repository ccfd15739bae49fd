"""Uploads, and the originals of rides and lab tests."""

from pathlib import PurePosixPath

from django.db.models import Prefetch, QuerySet
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import HasRows, LocalTime, RowList, RowReadDelete, RowView
from athletes.models import LabTest, Ride, Upload
from athletes.uploads import create_upload
from pulseline.jobs.models import Status


class NewUploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True, help_text="A FIT file, a Pulseline CSV, or a zip of them")
    sport = serializers.CharField(required=False, help_text="For files that name none; cycling by default")
    start_time = LocalTime(required=False, help_text="For files that have no date")


class UploadSerializer(serializers.ModelSerializer):
    status = serializers.ChoiceField(Status.choices, read_only=True)
    message = serializers.CharField(read_only=True, help_text="What was skipped or refused, and why")
    ride_ids = serializers.SerializerMethodField()

    class Meta:
        model = Upload
        fields = [
            *("id", "athlete_id", "job_id", "name", "created_at"),
            *("status", "files_done", "files_total", "ride_ids", "message"),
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


class Original(RowView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The file as it was uploaded."""
        name, file = PurePosixPath(self.row.original_name).name, self.row.original.open()
        return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")


class RideOriginal(Original):
    model = Ride


class LabTestOriginal(Original):
    model = LabTest
