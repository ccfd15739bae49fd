"""Sensor data in requests: an object of equally long lists."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from athletes.models.validators import reading
from athletes.recordings.cleaning import clean
from athletes.recordings.samples import RIDE_CHANNELS, Floats, Recording, Samples
from athletes.recordings.table import MAX_ROWS


@extend_schema_field({"type": "array", "items": {"type": "number", "nullable": True}})
class Numbers(serializers.Field):
    """A list as a NumPy array, with NaN for null. A ListField would validate a long ride one number at a time."""

    def __init__(self, decimals: int = 2, **options: Any) -> None:
        super().__init__(**options)
        self.decimals = decimals

    def to_internal_value(self, data: Any) -> Floats:
        if not isinstance(data, list) or not set(map(type, data)) <= {int, float, type(None)}:
            raise serializers.ValidationError("Give a list of numbers and nulls.")
        if len(data) > MAX_ROWS:
            raise serializers.ValidationError(f"The list is longer than the limit of {MAX_ROWS:,}.")
        return np.array(data, dtype=np.float64)

    def to_representation(self, value: Floats) -> Floats:
        return np.ascontiguousarray(np.round(value, self.decimals))


class EqualLists(serializers.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        lists = super().to_internal_value(data)
        if len({len(values) for values in lists.values()}) > 1:
            raise serializers.ValidationError({"non_field_errors": ["The lists must be equally long."]})
        return lists


class ColumnsSerializer(EqualLists):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {"time_s": Numbers(), **{name: Numbers(required=False) for name in RIDE_CHANNELS}}


@dataclass(frozen=True)
class PostedRide:
    posted_time_s: Floats
    samples: Samples

    def per_posted_row(self, values: Floats) -> Floats:
        seconds = np.floor(self.posted_time_s)
        at = np.minimum(np.searchsorted(self.samples.time_s, seconds), len(values) - 1)
        return np.where(self.samples.time_s[at] == seconds, values[at], np.nan)


class PostedRideSerializer(ColumnsSerializer):
    def validate(self, attrs: dict[str, Floats]) -> PostedRide:
        time_s = attrs.pop("time_s")
        with reading():
            return PostedRide(time_s, clean(Recording(time_s, attrs)))
