"""Gas tests and lactate tests."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes import lab_tests
from athletes.api.base import AthleteView, HasRows, RowDetail, RowList, RowListCreate, RowView
from athletes.api.profile import ZoneSetSerializer
from athletes.metrics.lactate import METHODS
from athletes.models import LabTest, LactateTest
from athletes.models.validators import reading
from athletes.recordings.lab.carts import MAPPABLE
from athletes.recordings.lab.lactate_table import read_steps
from athletes.recordings.lab.vocabulary import TIME_UNITS


class PointSerializer(serializers.Serializer):
    power_w = serializers.FloatField(allow_null=True)
    heart_rate_bpm = serializers.FloatField(allow_null=True, default=None)


class VentilatoryThresholdSerializer(PointSerializer):
    time_s = serializers.IntegerField()
    vo2_ml_min = serializers.FloatField(allow_null=True)


class LabTestSerializer(serializers.ModelSerializer):
    peak_vo2_ml_min_kg = serializers.FloatField(read_only=True, allow_null=True)
    vt1 = VentilatoryThresholdSerializer(read_only=True, allow_null=True)
    vt2 = VentilatoryThresholdSerializer(read_only=True, allow_null=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    power_file = serializers.FileField(
        required=False, write_only=True, allow_null=True, help_text="A ride with the test's power"
    )

    class Meta:
        model = LabTest
        fields = [
            *("id", "athlete_id", "date", "title", "sport", "weight_kg", "excluded", "notes"),
            *("protocol", "power_file", "offset_s", "found_offset_s", "duration_s"),
            *(
                "peak_vo2_ml_min",
                "peak_vo2_ml_min_kg",
                "peak_power_w",
                "best_minute_w",
                "peak_hr_bpm",
                "peak_exchange_ratio",
            ),
            *("vt1", "vt2", "vt1_s", "vt2_s", "efficiency_pct", "efficiency_at_w"),
        ]


class CartFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True, help_text="A cart's export, or any table with time and VO2")


class NewLabTestSerializer(CartFileSerializer, serializers.ModelSerializer):
    power_file = serializers.FileField(required=False, help_text="A ride with the test's power")
    columns = serializers.JSONField(
        required=False, help_text='Only if they are not recognised, such as {"1": "time_s", "4": "vo2_ml_min"}'
    )
    time_unit = serializers.ChoiceField(list(TIME_UNITS), required=False, help_text="Overrides that of the file")

    class Meta:
        model = LabTest
        fields = [
            "file",
            "date",
            "title",
            "sport",
            "weight_kg",
            "protocol",
            "power_file",
            "offset_s",
            "columns",
            "time_unit",
        ]
        extra_kwargs = {"date": {"required": False, "help_text": "Today by default"}}

    def validate_columns(self, columns: Any) -> dict[int, str]:
        field = serializers.DictField(child=serializers.ChoiceField(list(MAPPABLE)))
        number = serializers.IntegerField(min_value=1)
        return {number.run_validation(key): quantity for key, quantity in field.run_validation(columns).items()}


class LabTestList(RowList):
    model, serializer_class = LabTest, LabTestSerializer
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=NewLabTestSerializer, responses={201: LabTestSerializer})
    def post(self, request: Request, pk: int) -> Response:
        test = lab_tests.create_lab_test(self.athlete, **self.valid_body(NewLabTestSerializer))
        return Response(LabTestSerializer(test).data, status=201)


class CartColumnSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    heading = serializers.CharField()
    values = serializers.ListField(child=serializers.CharField())
    quantity = serializers.CharField(allow_null=True, help_text="What it was recognised as")


class CartPreviewSerializer(serializers.Serializer):
    columns = CartColumnSerializer(many=True)


class CartPreview(AthleteView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=CartFileSerializer, responses=CartPreviewSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """The file's columns of figures, for mapping them. Nothing is stored."""
        return Response(
            CartPreviewSerializer({"columns": lab_tests.preview(**self.valid_body(CartFileSerializer))}).data
        )


class StepSerializer(PointSerializer):
    lactate_mmol_l = serializers.FloatField(allow_null=True)

    def to_internal_value(self, data: Any) -> Any:
        return {"power_w": None, "lactate_mmol_l": None, "heart_rate_bpm": None} | super().to_internal_value(data)


class LactateTestSerializer(serializers.ModelSerializer):
    steps = serializers.ListField(child=StepSerializer(), required=False, max_length=100, help_text="0 W is rest")
    table = serializers.CharField(
        required=False,
        write_only=True,
        trim_whitespace=False,
        help_text="Instead of steps: text as pasted from a spreadsheet",
    )
    thresholds = serializers.SerializerMethodField(help_text="By each method; null where the steps do not reach it")

    class Meta:
        model = LactateTest
        fields = [
            "id",
            "athlete_id",
            "date",
            "title",
            "sport",
            "steps",
            "table",
            "first_method",
            "second_method",
            "thresholds",
        ]

    def validate_table(self, table: str) -> Any:
        with reading():
            return read_steps(table)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "table" in attrs:
            attrs["steps"] = attrs.pop("table")
        return attrs

    def get_thresholds(self, test: LactateTest) -> dict[str, dict[str, float | None] | None]:
        curve = test.curve
        return {name: curve.threshold(name) for name in METHODS}


class LactateTests(HasRows):
    model, serializer_class = LactateTest, LactateTestSerializer


class LactateTestList(LactateTests, RowListCreate):
    pass


class LactateTestDetail(LactateTests, RowDetail):
    pass


class LabTestZones(RowView):
    model = LabTest

    @extend_schema(request=None, responses=ZoneSetSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Three zones that meet at the test's thresholds, from its day on."""
        return Response(ZoneSetSerializer(lab_tests.set_zones(self.row)).data)


class LactateTestZones(LabTestZones):
    model = LactateTest  # type: ignore[assignment]
