"""API views that combine the data of `athletes` with the results of `physiology`."""

import numpy as np
from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import HasRows, RowDetail, RowList, RowListCreate, RowView
from athletes.api.columns import ColumnsSerializer, Numbers
from athletes.api.rides import RideDetailsMixin, RideFiguresSerializer
from athletes.lab_tests import create_lab_test
from athletes.models import LabTest, Ride
from athletes.profiles import ride_profile
from athletes.recordings.samples import POSITION_CHANNELS
from athletes.ride_metrics import balance_j
from physiology.drift.analysis import Analysis, Streams
from physiology.drift.api import ModelChoice
from physiology.oxygen import analyse_lab_test
from pulseline.api.export import JSON_OR_CSV


class RideSerializer(RideFiguresSerializer):
    drift_bpm = serializers.FloatField(read_only=True, allow_null=True, help_text="Measured minus expected heart rate")
    peak_ao20_ml_min = serializers.FloatField(
        read_only=True, allow_null=True, help_text="Estimated highest 20 s of VO2"
    )

    class Meta(RideFiguresSerializer.Meta):
        fields = [*RideFiguresSerializer.Meta.fields, "drift_bpm", "peak_ao20_ml_min"]


class RideDetailSerializer(RideDetailsMixin, RideSerializer):
    class Meta(RideSerializer.Meta):
        fields = [*RideSerializer.Meta.fields, "time_in_zones", "sources"]


def rides_with_results() -> QuerySet[Ride]:
    return Ride.objects.annotate(drift_bpm=F("drift__drift_bpm"), peak_ao20_ml_min=F("oxygen__peak_ao20_ml_min"))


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


class LabTestSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabTest
        fields = [
            *("id", "athlete_id", "date", "protocol", "weight_kg", "duration_s"),
            *("peak_vo2_ml_min", "peak_power_w", "peak_hr_bpm"),
        ]


class LabAnalysisSerializer(serializers.Serializer):
    peak_vo2_ml_min_kg = serializers.FloatField(allow_null=True)
    is_sustained = serializers.BooleanField(help_text="Whether it has enough exercise to fit models on")
    estimated_peak_ao20_ml_min = serializers.IntegerField(allow_null=True)
    fit_error_ml_min = serializers.IntegerField(allow_null=True, help_text="Of the model in use; not held out")

    def to_representation(self, instance: LabTest) -> dict[str, object]:
        return super().to_representation(analyse_lab_test(instance))


class AnalysedLabTestSerializer(LabTestSerializer):
    analysis = LabAnalysisSerializer(source="*", read_only=True)

    class Meta(LabTestSerializer.Meta):
        fields = [*LabTestSerializer.Meta.fields, "analysis"]


class NewLabTestSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A Pulseline CSV with time_s and vo2_ml_min")
    date = serializers.DateField(required=False, help_text="Today by default")
    protocol = serializers.CharField(required=False, help_text="A description, stored with the test")
    power_file = serializers.FileField(required=False, help_text="A ride that was started together with the cart")


class LabTestList(RowList):
    model, serializer_class = LabTest, LabTestSerializer
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=NewLabTestSerializer, responses={201: LabTestSerializer})
    def post(self, request: Request, pk: int) -> Response:
        test = create_lab_test(self.athlete, **self.valid_body(NewLabTestSerializer))
        return Response(LabTestSerializer(test).data, status=201)


class LabTestDetail(RowDetail):
    model, serializer_class = LabTest, AnalysedLabTestSerializer
