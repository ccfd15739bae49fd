"""Each rule turns an athlete's facts into reasons, in words and with their evidence."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import takewhile
from operator import attrgetter
from statistics import fmean

from django.utils.text import Truncator

from athletes.metrics.bests import effort_length
from athletes.models import Ride
from athletes.uploads import IMPORT_JOB
from coaching.models import Preferences, Rule
from coaching.roster.facts import MORNINGS, Facts
from coaching.roster.flags import Flag, Need
from coaching.roster.week import Sync, Week
from physiology.drift import sentences
from physiology.drift.sentences import signed
from physiology.models import DriftDay

QUOTED_CHARACTERS = 160
# One morning is too noisy to judge.
MIN_MORNINGS = 2


def flags_of(facts: Facts, week: Week, limits: Preferences) -> list[Flag]:
    """Most urgent first. Where no rule has anything to say, one flag says why."""
    rules = [_reports, _failures, *(rule for name, rule in ADJUSTABLE.items() if name not in limits.rules_off)]
    flags = sorted((flag for rule in rules for flag in rule(facts, week, limits)), key=lambda flag: flag.need)
    return [flag for flag in flags if flag.need < Need.WAITING] or [_without_news(facts, flags)]


def by_drift(day: DriftDay) -> Flag:
    if day.alert == DriftDay.Alert.HIGH:
        return Flag(Need.HIGH, sentences.alert(day))
    if day.alert and not sentences.is_probably_fitness(day):
        return Flag(Need.OVERREACHED if day.felt_hard else Need.LOW, sentences.alert(day))
    if day.meter_changed_on:
        return Flag(Need.METER, sentences.meter_step(day))
    if day.alert:
        return Flag(Need.FITTER, sentences.alert(day))
    if day.is_trend_clear and (day.trend_bpm or 0) > 0:
        return Flag(Need.RISING, sentences.trend(day))
    if day.is_trend_clear and not day.felt_hard:
        return Flag(Need.FITTER, sentences.trend(day))
    if day.is_too_variable:
        return Flag(Need.VARIABLE, sentences.too_variable(day))
    if day.recent_drift_bpm is None:
        return Flag(Need.WAITING, "An alert needs three riding days with a drift within three weeks.")
    return Flag(Need.NORMAL, sentences.trend(day) if day.is_trend_clear else "No sustained change in heart rate.")


def _without_news(facts: Facts, flags: list[Flag]) -> Flag:
    if facts.working_on & {IMPORT_JOB, "drift"} and not facts.verdicts:
        return Flag(Need.WAITING, "Results are on their way.")
    if facts.last_ride is None:
        return Flag(Need.WAITING, "No rides yet.")
    if not facts.verdicts:
        return Flag(Need.WAITING, "No recent drift: it needs power and heart rate, and five hours of both to learn.")
    return flags[0] if flags else Flag(Need.NORMAL, "None of your rules has anything to say.")


def _reports(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if facts.comments:
        *others, last = facts.comments
        quoted = Truncator(" ".join(last.text.split())).chars(QUOTED_CHARACTERS)
        yield Flag(Need.COMMENT, f"“{quoted}”{f' And {len(others)} more.' * bool(others)}", last.pk, last.ride_id)
    for need in (Need.ILL, Need.INJURED):
        spell = list(takewhile(attrgetter(need.slug), reversed(facts.mornings)))
        if spell and facts.is_recent(spell[0].date):
            since = f", and in each since {_day(spell[-1].date)}" * (len(spell) > 1)
            yield Flag(need, f"Reported in the check-in of {_day(spell[0].date)}{since}.")


def _failures(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if facts.has_failed_job:
        yield Flag(Need.FAILED, "Some results are out of date because a job failed.")
    if week.sync == Sync.FAILED and (day := facts.failed_upload_on):
        yield Flag(Need.UPLOAD, f"The last upload, on {_day(day)}, could not be read.", day.toordinal())


def _drift(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    by_sport = map(by_drift, facts.verdicts)
    yield from sorted(by_sport, key=lambda flag: (flag.need == Need.WAITING, flag.need, flag.reason))[:1]


def _recovery(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    mornings, signs = [morning for morning in facts.mornings if facts.is_recent(morning.date, MORNINGS - 1)], []

    def mean(name: str) -> float | None:
        values = [value for morning in mornings if (value := getattr(morning, name)) is not None]
        return fmean(values) if len(values) >= MIN_MORNINGS else None

    now_bpm, usual_bpm = mean("resting_hr_bpm"), facts.usual.get("resting_hr_bpm")
    if now_bpm and usual_bpm and now_bpm >= usual_bpm + limits.resting_hr_rise_bpm:
        signs.append(f"resting heart rate {now_bpm:.0f} bpm (usually {usual_bpm:.0f})")
    now_ms, usual_ms = mean("hrv_ms"), facts.usual.get("hrv_ms")
    if now_ms and usual_ms and now_ms <= usual_ms * (1 - limits.hrv_fall_pct / 100):
        signs.append(f"HRV {now_ms:.0f} ms (usually {usual_ms:.0f})")
    if (sleep_h := mean("sleep_h")) is not None and sleep_h < limits.least_sleep_h:
        signs.append(f"{sleep_h:.1f} hours of sleep")
    if signs:
        yield Flag(Need.RECOVERY, f"Over the last three mornings: {', '.join(signs)}.")


def _feel(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    for ride in [ride for ride in facts.rides if ride.feel and facts.is_recent(ride.date)][-1:]:
        if (feel := Ride.Feel(ride.feel or 0)) <= Ride.Feel.POOR:
            effort = f", at an effort of {ride.perceived_effort}" * bool(ride.perceived_effort)
            yield Flag(Need.FEEL, f"Felt {feel.label.lower()} on {_day(ride.date)}{effort}.", ride.pk, ride.pk)


def _silence(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if facts.last_ride and IMPORT_JOB not in facts.working_on:
        days = (facts.today - facts.last_ride).days
        if week.sync == Sync.MISSING:
            yield Flag(Need.SILENT, f"No ride has arrived for {days} days: resting, or no longer syncing?")
        if week.sync == Sync.RESTING:
            yield Flag(Need.RESTING, f"No ride for {days} days, which check-ins or planned rest explain.")


def _form(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if week.form is not None and not week.is_settling and round(week.form) < limits.lowest_form:
        yield Flag(Need.FORM, f"Form is {signed(week.form)}: the last week was far harder than the six before.")


def _ramp(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if week.ramp is not None and not week.is_settling and round(week.ramp) > limits.highest_ramp:
        yield Flag(Need.RAMP, f"Fitness rose by {week.ramp:.0f} in seven days.")


def _load(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    if week.against_plan:
        days, done, target = week.against_plan
        need, words = Need.OFF_PLAN, (f"On {days} planned days, the load", "planned")
    elif week.load is not None and week.target_load and None not in week.daily_loads and not week.target_is_planned:
        done, target, need, words = week.load, week.target_load, Need.LOAD, ("Seven days’ load", "usual")
    else:
        return
    if not limits.lowest_load_pct <= (share_pct := round(100 * done / target)) <= limits.highest_load_pct:
        yield Flag(need, f"{words[0]} was {done:.0f}, {share_pct}% of the {words[1]} {target:.0f}.")


def _best(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    bests = facts.standing.new_bests if facts.standing else []
    for best in [best for best in bests if facts.is_recent(date.fromisoformat(best["date"]))][-1:]:
        effort = f"{best['power_w']} W for {effort_length(best['duration_s'])}"
        yield Flag(Need.BEST, f"{effort}, up from {best['before_w']} in the past year.", ride_id=best["ride_id"])


def _threshold(facts: Facts, week: Week, limits: Preferences) -> Iterator[Flag]:
    for one in facts.suggestions[:1]:
        yield Flag(Need.OUTGROWN, f"{one}: {one.value:.0f} {one.unit}.")
    if (
        (given := facts.ftp_given_on)
        and not facts.suggestions
        and not facts.is_recent(given, limits.threshold_age_days)
    ):
        yield Flag(Need.OLD_THRESHOLD, f"The threshold power is {(facts.today - given).days // 7} weeks old.")


def _day(day: date) -> str:
    return f"{day.day} {day:%b}"


ADJUSTABLE: dict[Rule, Callable[[Facts, Week, Preferences], Iterator[Flag]]] = {
    Rule.DRIFT: _drift,
    Rule.RECOVERY: _recovery,
    Rule.FEEL: _feel,
    Rule.SILENCE: _silence,
    Rule.FORM: _form,
    Rule.RAMP: _ramp,
    Rule.LOAD: _load,
    Rule.BEST: _best,
    Rule.THRESHOLD: _threshold,
}
