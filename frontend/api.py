"""API views that combine the data of `athletes` with the results of `physiology`."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import HasRows, LocalTime, RowDetail, RowList, RowView
from athletes.api.columns import ColumnsSerializer, Numbers
from athletes.lab_tests import create_lab_test
from athletes.models import LabTest, Ride
from physiology import drift
from physiology.oxygen import analyse_lab_test


class RideSerializer(serializers.ModelSerializer):
    start_time = LocalTime()
    drift_bpm = serializers.FloatField(
        source="drift.drift_bpm", read_only=True, allow_null=True, help_text="Measured minus expected heart rate"
    )
    peak_ao20_ml_min = serializers.FloatField(
        source="oxygen.peak_ao20_ml_min", read_only=True, allow_null=True, help_text="Estimated highest 20 s of VO2"
    )
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Ride
        fields = [
            *("id", "athlete_id", "title", "sport", "start_time", "perceived_effort", "timer_s", "elapsed_s"),
            *("distance_m", "mean_hr_bpm", "max_hr_bpm", "mean_power_w", "weighted_power_w"),
            *("drift_bpm", "peak_ao20_ml_min", "warnings"),
        ]


def rides_with_results() -> QuerySet[Ride]:
    return Ride.objects.select_related("drift", "oxygen").defer("drift__sums")


class Rides(HasRows):
    model, serializer_class = Ride, RideSerializer

    def rows(self) -> QuerySet[Ride]:
        return rides_with_results()


class RideList(Rides, RowList):
    """Newest first."""


class RideDetail(Rides, RowDetail):
    """A ride's title, sport, start time and perceived effort can be changed."""


class StreamsSerializer(ColumnsSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"expected_hr_bpm": Numbers()}


class RideStreams(RowView):
    model, serializer_class = Ride, StreamsSerializer

    def get(self, request: Request, pk: int) -> Response:
        """One entry per second; `time_s` jumps over pauses. Sensors that the ride lacks are left out."""
        samples = self.row.samples()
        expected_bpm = drift.expected_bpm(drift.day_of(self.row), samples)
        columns = {"time_s": samples.time_s, **samples.channels, "expected_hr_bpm": expected_bpm}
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
