"""An athlete's days, with each planned ride matched to the ride that was done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import log

from athletes import services
from athletes.models import Athlete, ModelledSport, Ride
from athletes.profiles import History
from athletes.ride_metrics import load_of
from athletes.trends import Period
from coaching.models import CheckIn, PlannedRide, Race
from coaching.models.calendar import load_at
from pulseline.jobs.running import Lease
from pulseline.teams.locking import team_transaction

# A ride to the shop is not the day's workout.
LEAST_SHARE = 1 / 3


@dataclass
class Done:
    ride: Ride
    load: float | None
    planned: PlannedRide | None = None


@dataclass
class Day:
    date: date
    rides: list[Done] = field(default_factory=list)
    planned: list[PlannedRide] = field(default_factory=list)
    races: list[Race] = field(default_factory=list)
    check_in: CheckIn | None = None

    @property
    def undone(self) -> list[PlannedRide]:
        return [one for one in self.planned if all(done.planned is not one for done in self.rides)]

    @property
    def timer_s(self) -> int:
        return sum(done.ride.timer_s for done in self.rides)

    @property
    def load(self) -> float:
        return round(sum(done.load or 0 for done in self.rides), 2)

    @property
    def planned_load(self) -> float | None:
        loads = [one.load for one in self.planned if one.load is not None]
        return sum(loads) if loads else None


def days_of(athlete: Athlete, since: date, until: date) -> list[Day]:
    days = {day: Day(day) for day in (since + timedelta(days=ahead) for ahead in range((until - since).days + 1))}
    history, within = History.of(athlete, since), {"athlete": athlete, "date__range": (since, until)}
    for ride in Period(since, until).rides(athlete).order_by("start_time"):
        load = load_of(ride, athlete, history.on(day := athlete.local_date(ride.start_time), ride.sport))
        days[day].rides.append(Done(ride, round(load.value, 2) if load else None))
    for planned in PlannedRide.objects.filter(**within):
        days[planned.date].planned.append(planned)
    for race in Race.objects.filter(**within):
        days[race.date].races.append(race)
    for check_in in CheckIn.objects.filter(**within):
        days[check_in.date].check_in = check_in
    for one in days.values():
        _match(one.planned, one.rides)
    return list(days.values())


def planned_for(ride: Ride) -> PlannedRide | None:
    day = ride.athlete.local_date(ride.start_time)
    if not PlannedRide.objects.filter(athlete=ride.athlete, date=day).exists():
        return None
    return next((done.planned for done in days_of(ride.athlete, day, day)[0].rides if done.ride == ride), None)


@team_transaction()
def set_loads(athlete: Athlete, loads: Mapping[date, float | None]) -> None:
    """Of the planned rides that have no plan. None removes one."""
    for day, load in loads.items():
        row = PlannedRide.objects.filter(athlete=athlete, date=day, duration_s=None).first()
        if load is not None:
            services.edit(row or PlannedRide(athlete=athlete, date=day), {"manual_load": load})
        elif row:
            services.delete(row)


def follow_plans(lease: Lease) -> None:
    """Rides that are still to come follow changes to their plan, and every load follows the threshold of its day."""
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    rows = PlannedRide.objects.filter(athlete=athlete, duration_s__isnull=False)
    if not rows.exists():
        return
    today, history, changes = athlete.local_date(), History.of(athlete), []
    done = [one.planned.pk for one in days_of(athlete, today, today)[0].rides if one.planned]
    for planned in rows.select_related("athlete"):
        values = planned.copy_of_plan() if planned.plan_id and planned.date >= today and planned.pk not in done else {}
        values = values or {
            "plan_load": load_at(history.on(planned.date).ftp_w, planned.duration_s, planned.weighted_power_w)
        }
        if any(getattr(planned, name) != value for name, value in values.items()):
            changes.append((planned, values))
    if changes:
        with lease.commit():
            for planned, values in changes:
                rows.filter(pk=planned.pk, plan_id=planned.plan_id).update(**values)


def _match(planned: Sequence[PlannedRide], rides: Sequence[Done]) -> None:
    """The most alike first, and those with a plan before those with only a load."""
    pairs = [(one, done) for one in planned for done in rides if _could_be(one, done)]
    for one, done in sorted(pairs, key=lambda pair: (not pair[0].duration_s, _unlikeness(*pair))):
        if done.planned is None and all(other.planned is not one for other in rides):
            done.planned = one


def _could_be(planned: PlannedRide, done: Done) -> bool:
    if planned.is_rest or (done.load is not None and done.load < LEAST_SHARE * (planned.load or 0)):
        return False
    is_long_enough = done.ride.timer_s >= LEAST_SHARE * (planned.duration_s or 0)
    return is_long_enough and (not planned.duration_s or done.ride.sport == ModelledSport.CYCLING)


def _unlikeness(planned: PlannedRide, done: Done) -> float:
    def apart(wanted: float | None, got: float | None) -> float:
        return abs(log(wanted / got)) if wanted and got else 1

    if not planned.duration_s:
        return apart(planned.load, done.load)
    return apart(planned.duration_s, done.ride.timer_s) + 2 * apart(
        planned.weighted_power_w, done.ride.weighted_power_w
    )
