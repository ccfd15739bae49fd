"""Making a plan, and setting its watts from a zone."""

from pathlib import PurePosixPath
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File

from athletes import services
from athletes.models import Athlete, Ride
from athletes.profiles import current_profile
from athletes.recordings.routes import read_route, route_of
from athletes.recordings.samples import UnreadableError
from athletes.uploads import printable
from forecasting.methods import pacing
from forecasting.methods.courses import Course
from forecasting.models import PacingPlan
from forecasting.pacing.estimates import Expectation
from forecasting.zones import zones_with
from physiology.methods.drift.steady import NoAnswerError

ASSUMED_FTP_W, ENDURANCE_SHARE = 200, 0.7
USUAL_DURATION_S = 3600


def create_plan(
    athlete: Athlete,
    *,
    file: File | None = None,
    ride: Ride | None = None,
    copied: PacingPlan | None = None,
    power_w: float | None = None,
    duration_s: int | None = None,
    **values: Any,
) -> PacingPlan:
    """The course comes from a file, a ride or another plan; without one, the plan is a workout.

    The watts are the sections or intervals given, or else `power_w`, or those of the zone, or an endurance pace.
    """
    if sum(source is not None for source in (file, ride, copied)) > 1:
        raise ValidationError("Choose only one of a file, a ride and another plan.")
    profile = current_profile(athlete)
    plan = PacingPlan(athlete=athlete, **values)
    title, course = _titled_course(file, ride, copied)
    plan.name = plan.name or printable(title)[:100] or "Course"
    has_rows = bool(values.keys() & {"sections", "intervals"})
    if duration_s and (course or has_rows):
        raise ValidationError({"duration_s": "The duration follows from the course or the intervals."})
    if has_rows and power_w is not None:
        raise ValidationError({"power_w": "Give either one power, or the sections or intervals."})
    if course:
        plan.set_course(course)
        plan.weight_kg = profile.weight_kg if plan.weight_kg is None else plan.weight_kg
    if not has_rows:
        even_w = round(ENDURANCE_SHARE * (profile.ftp_w or ASSUMED_FTP_W)) if power_w is None else power_w
        if course:
            plan.sections = [pacing.Section(start_m=at_m, power_w=even_w) for at_m in course.section_starts_m()]
        else:
            plan.intervals = [pacing.steady_interval(duration_s or USUAL_DURATION_S, even_w)]
        if plan.hr_zone and power_w is None:
            plan.clean_fields(exclude=["team", "distance_m", "altitudes"])
            vars(plan).update(_watts_for_zone(plan, plan.hr_zone))
    if plan.hr_zone:
        zones_with(profile, plan.hr_zone)
    services.save(plan)
    return plan


def pace_by_zone(plan: PacingPlan, hr_zone: int) -> None:
    """Replaces the watts. A course keeps its sections, and a workout its duration."""
    services.edit(plan, {"hr_zone": hr_zone, **_watts_for_zone(plan, hr_zone)})


def _watts_for_zone(plan: PacingPlan, hr_zone: int) -> dict[str, Any]:
    expectation = Expectation(plan)
    aim_bpm = zones_with(expectation.profile, hr_zone).target(hr_zone).aim_bpm
    if (fit := expectation.fit) is None:
        raise ValidationError({"hr_zone": expectation.message})
    try:
        if course := plan.course:
            starts_m = [section["start_m"] for section in plan.sections]
            return {"sections": pacing.course_holding(course, plan.cycling, starts_m, fit, aim_bpm)}
        return {"intervals": pacing.workout_holding(plan.schedule().duration_s, fit, aim_bpm)}
    except NoAnswerError as error:
        raise ValidationError({"hr_zone": str(error)}) from error


def _titled_course(file: Any, ride: Ride | None, copied: PacingPlan | None) -> tuple[str, Course | None]:
    if copied:
        if (course := copied.course) is None:
            raise ValidationError("That plan is a workout, and has no course.")
        return copied.name, course
    try:
        if file:
            route = read_route(file)
            return route.title or PurePosixPath(file.name.removesuffix(".gz")).stem, Course.of(route)
        if ride:
            title = ride.title or f"Course of {ride.athlete.local_date(ride.start_time)}"
            return title, Course.of(route_of(title, [] if ride.is_manual else [ride.samples().channels]))
    except UnreadableError as error:
        raise ValidationError({"file": str(error)} if file else f"That ride gives no course. {error}") from error
    return "Workout", None
