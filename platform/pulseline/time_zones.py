from functools import cache
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError

time_zones = cache(available_timezones)


def validate_time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError("Name a time zone such as Europe/Paris.")
