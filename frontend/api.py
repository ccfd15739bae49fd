"""API views that combine the data of `athletes` with the results of `physiology`."""

import numpy as np
from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import HasRows, RowDetail, RowListCreate, RowView
from athletes.api.columns import ColumnsSerializer, Numbers
from athletes.api.lab import LabTestSerializer
from athletes.api.rides import LapSerializer, RideDetailsMixin, RideFiguresSerializer
from athletes.lab_tests import edit_lab_test
from athletes.metrics.lab import Stage
from athletes.models import LabTest, Ride
from athletes.profiles import ride_profile
from athletes.recordings.samples import GAS_CHANNELS, POSITION_CHANNELS
from athletes.ride_metrics import balance_j
from physiology.drift.analysis import Analysis, Streams
from physiology.drift.api import Figure, ModelChoice
from physiology.drift.intervals import interval_figures
from physiology.oxygen.lab import analyse
from pulseline.api.export import JSON_OR_CSV
from pulseline.api.formats import JsonParser


class RideSerializer(RideFiguresSerializer):
    drift_bpm = serializers.FloatField(read_only=True, allow_null=True, help_text="Measured minus expected heart rate")
    mean_vo2_ml_min = serializers.FloatField(read_only=True, allow_null=True, help_text="Estimated")
    peak_ao20_ml_min = serializers.FloatField(
        read_only=True, allow_null=True, help_text="Estimated highest 20 s of VO2"
    )

    class Meta(RideFiguresSerializer.Meta):
        fields = [*RideFiguresSerializer.Meta.fields, "drift_bpm", "mean_vo2_ml_min", "peak_ao20_ml_min"]


class RideDetailSerializer(RideDetailsMixin, RideSerializer):
    class Meta(RideSerializer.Meta):
        fields = [*RideSerializer.Meta.fields, "time_in_zones", "sources"]


def rides_with_results() -> QuerySet[Ride]:
    return Ride.objects.annotate(
        drift_bpm=F("drift__drift_bpm"),
        mean_vo2_ml_min=F("oxygen__mean_vo2_ml_min"),
        peak_ao20_ml_min=F("oxygen__peak_ao20_ml_min"),
    )


class Rides(HasRows):
    model, serializer_class = Ride, RideSerializer

    def rows(self) -> QuerySet[Ride]:
        return rides_with_results()


class RideList(Rides, RowListCreate):
    """Newest first. A POST adds a manual ride."""


class RideDetail(Rides, RowDetail):
    serializer_class = RideDetailSerializer


class StreamsSerializer(ColumnsSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        position = {name: Numbers(6, required=False) for name in POSITION_CHANNELS}
        computed = {name: Numbers(1) for name in Streams._fields} | {"w_prime_balance_j": Numbers(0, required=False)}
        return {**super().get_fields(), **position, **computed}


class RideStreams(RowView):
    model, serializer_class, renderer_classes = Ride, StreamsSerializer, JSON_OR_CSV

    @extend_schema(parameters=[ModelChoice])
    def get(self, request: Request, pk: int) -> Response:
        """One entry per second; `time_s` jumps over pauses. What the ride lacks or has switched off is left out."""
        analysis = Analysis.of(self.row, **self.valid_query(ModelChoice))
        if self.row.is_manual:
            return Response(dict.fromkeys(["time_s", *Streams._fields], np.empty(0)))
        samples = analysis.samples
        columns = {"time_s": samples.time_s, **samples.channels, **analysis.streams()._asdict()}
        if (w_prime_j := balance_j(samples, ride_profile(self.row))) is not None:
            columns["w_prime_balance_j"] = w_prime_j
        return Response(StreamsSerializer(columns).data)


class IntervalQuestion(ModelChoice):
    from_s = serializers.IntegerField(default=0, min_value=0, max_value=2**40, help_text="On the scale of `time_s`")
    to_s = serializers.IntegerField(default=2**40, min_value=0, max_value=2**40, help_text="Not included")


class RideIntervalSerializer(LapSerializer):
    speed_m_s = Figure()
    max_power_w = Figure()
    work_kj = Figure()
    cadence_rpm = Figure("While pedalling")
    rise_m = Figure("The altitude at its end, less that at its start")
    expected_hr_bpm = Figure()
    residual_bpm = Figure("Measured minus expected heart rate, over its scored seconds")


class RideInterval(RowView):
    model, serializer_class = Ride, RideIntervalSerializer

    @extend_schema(parameters=[IntervalQuestion])
    def get(self, request: Request, pk: int) -> Response:
        """The figures of any part of a ride."""
        query = self.valid_query(IntervalQuestion)
        analysis = Analysis.of(self.row, query["model"])
        rows = slice(*np.searchsorted(analysis.samples.time_s, [query["from_s"], query["to_s"]]).tolist())
        return Response(interval_figures(analysis, rows))


class LabStreamsSerializer(ColumnsSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {name: Numbers(required=False) for name in GAS_CHANNELS}


class MaximalSerializer(serializers.Serializer):
    verdict = serializers.CharField(help_text="yes, probably, no or unknown")
    plateau = serializers.BooleanField(allow_null=True, help_text="Each sign is null where it cannot be judged")
    exchange_ratio = serializers.BooleanField(allow_null=True)
    heart_rate = serializers.BooleanField(allow_null=True)


class StageSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {name: Figure() for name in Stage._fields}


class LabAnalysisSerializer(serializers.Serializer):
    maximal = MaximalSerializer()
    stages = StageSerializer(
        many=True, help_text="By power. Efficiency and fuel are null above an exchange ratio of 1."
    )
    is_sustained = serializers.BooleanField(help_text="Whether it has enough exercise to fit models on")
    disagreement_ml_min = serializers.IntegerField(
        allow_null=True, help_text="Null unless it disagrees with the other tests; then measured minus predicted VO2"
    )
    estimated_peak_ao20_ml_min = serializers.IntegerField(allow_null=True)
    fit_error_ml_min = serializers.IntegerField(allow_null=True, help_text="Of the model in use; not held out")

    def to_representation(self, instance: LabTest) -> dict[str, object]:
        return super().to_representation(analyse(instance, instance.samples()))


class AnalysedLabTestSerializer(LabTestSerializer):
    analysis = LabAnalysisSerializer(source="*", read_only=True)

    class Meta(LabTestSerializer.Meta):
        fields = [*LabTestSerializer.Meta.fields, "analysis"]


class LabTestDetail(RowDetail):
    model, serializer_class = LabTest, AnalysedLabTestSerializer
    parser_classes = [JsonParser, parsers.MultiPartParser]

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        edit_lab_test(self.row, **serializer.validated_data)


class LabTestStreams(RowView):
    model, serializer_class, renderer_classes = LabTest, LabStreamsSerializer, JSON_OR_CSV

    def get(self, request: Request, pk: int) -> Response:
        """One entry per second, with the power as it is aligned."""
        samples = self.row.samples()
        return Response(LabStreamsSerializer({"time_s": samples.time_s, **samples.channels}).data)
