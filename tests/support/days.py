"""Recent days, and what athletes did on them."""

from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from tests.support import files
from tests.support.teams import run_jobs

# As the `day` of `files.ride`
TODAY = (timezone.now().date() - files.FIRST_START.date()).days


def day(ahead=0):
    return str(timezone.now().date() + timedelta(days=ahead))


def morning_of(ahead):
    return datetime.combine(timezone.now().date() + timedelta(days=ahead), time(0, 30), UTC)


def add_rides(api, athlete, loads, **values):
    """A manual hour for each day and load."""
    rides = [
        api.create(f"athletes/{athlete}/rides/", start_time=morning_of(ahead), timer_s=3600, manual_load=load, **values)
        for ahead, load in loads.items()
    ]
    run_jobs(["default"])
    return [ride["id"] for ride in rides]


def check_in(api, athlete, ahead=0, **values):
    return api.create(f"athletes/{athlete}/check-ins/", date=day(ahead), **values)["id"]


def plan_loads(api, athlete, loads):
    for ahead, load in loads.items():
        api.create(f"athletes/{athlete}/planned-rides/", date=day(ahead), manual_load=load)


def entry(api, athlete):
    return next(row for row in api.results("roster/") if row["athlete_id"] == athlete)


def reasons(api, athlete):
    """Those that ask for attention now, by status."""
    listed = entry(api, athlete)["reasons"]
    return {one["status"]: one["reason"] for one in listed if one["asks_attention"] and not one["is_acknowledged"]}
