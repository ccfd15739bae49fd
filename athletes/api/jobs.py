from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.access import get_job
from athletes.api.base import RowList
from pulseline.api.views import TeamView
from pulseline.jobs.models import Job
from pulseline.jobs.queue import retry


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = read_only_fields = [
            "id",
            "athlete_id",
            "kind",
            "status",
            "attempts",
            "error",
            "queued_at",
            "finished_at",
        ]


class JobList(RowList):
    model, serializer_class = Job, JobSerializer

    def rows(self) -> QuerySet[Job]:
        return Job.objects.order_by("-pk")


class JobRetry(TeamView):
    def authorise(self) -> None:
        self.job = get_job(self.actor, self.kwargs["pk"], write=True)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Queues a failed job again. Any other job is left as it is."""
        retry(self.job)
        self.job.refresh_from_db()
        return Response(JobSerializer(self.job).data, status=202)
