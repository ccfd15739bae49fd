"""Figures of drift: over days, over months, and along a ride."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from athletes.models import Athlete
from coaching.models import CheckIn
from coaching.roster.facts import LASTS_DAYS
from frontend.charts.marks import day_mark, illness_marks
from frontend.charts.parts import (
    ALERT,
    DATE_AXIS,
    FREE_SCALE,
    HEART,
    MODEL,
    OXYGEN,
    POWER,
    Figure,
    Timeline,
    Trace,
    band,
    dots,
    figure,
    line,
    power_panels,
    stacked,
)
from frontend.charts.ride import heart_traces
from physiology.drift import live
from physiology.drift.baselines import Baseline, drift_days
from physiology.drift.efforts import Calculator
from physiology.methods.drift.steady import POWERS_W, SETTLED_S
from physiology.models import DriftDay

SHOWN_DAYS = 182
CHECK_IN_SHARE = 0.17
CHECK_IN_SERIES = {
    "resting_hr_bpm": ("Resting heart rate", "rest", HEART),
    "hrv_ms": ("HRV", "HRV", OXYGEN),
    "sleep_h": ("Sleep", "sleep", POWER),
}


class Choice(NamedTuple):
    sport: str
    model: str
    power_w: float | None


def days_figure(athlete: Athlete, choice: Choice) -> Figure:
    days = drift_days(athlete, choice.sport)
    if latest := days.values_list("date", flat=True).first():
        days = days.filter(date__gt=latest - timedelta(days=SHOWN_DAYS))
    names = ("date", "drift_bpm", "margin_bpm", "recent_drift_bpm", "low_bpm", "high_bpm", "alert")
    rows = list(days.reverse().values_list(*names, named=True))
    dates, drift_bpm, margin_bpm, recent_bpm, low_bpm, high_bpm, _ = list(zip(*rows, strict=True)) or [()] * len(names)
    error = {"array": margin_bpm, "color": f"{MODEL}55", "thickness": 1, "width": 0}
    traces = [
        band("Normal", dates, low_bpm, high_bpm, MODEL),
        dots("Day", dates, drift_bpm, MODEL, error_y=error),
        line("Three days", dates, recent_bpm, MODEL),
    ]
    if alerts := {row.date: row.drift_bpm for row in rows if row.alert}:
        traces.append(dots("Alert", list(alerts), list(alerts.values()), ALERT, symbol="diamond", size=11))
    shown = (dates[0], dates[-1] + timedelta(days=LASTS_DAYS)) if dates else (athlete.local_date(),) * 2
    panels = _check_in_panels(athlete, *shown)
    layout = (drawn := stacked(traces, None, "bpm above expected", panels, CHECK_IN_SHARE))["layout"]
    layout["xaxis"] |= DATE_AXIS
    layout["yaxis"] |= {"zeroline": True, "hoverformat": "+.1f"}
    layout["shapes"] = _meter_marks(days) + illness_marks(athlete, *shown)
    for number in range(2, len(panels) + 2):
        layout[f"yaxis{number}"] |= FREE_SCALE
    return drawn


def _check_in_panels(athlete: Athlete, since: date, until: date) -> list[tuple[Trace, str]]:
    mornings = CheckIn.objects.filter(athlete=athlete, date__range=(since, until)).reverse()
    rows, panels = list(mornings.values("date", *CHECK_IN_SERIES)), []
    for name, (label, unit, colour) in CHECK_IN_SERIES.items():
        if known := {row["date"]: row[name] for row in rows if row[name] is not None}:
            panels.append((dots(label, list(known), list(known.values()), colour, size=5, showlegend=False), unit))
    return panels


def trend_figure(athlete: Athlete, choice: Choice) -> Figure:
    if not (trend := Baseline.latest(athlete, choice.sport).trend(choice.power_w)):
        return figure([], None, "bpm")
    traces = [
        dots("Day", trend.dates, trend.heart_rate_bpm, POWER, size=4),
        band("80% interval", trend.dates, trend.low_bpm, trend.high_bpm, HEART),
        line("Over weeks", trend.dates, trend.smoothed_bpm, HEART),
    ]
    marks = _meter_marks(drift_days(athlete, choice.sport))
    return figure(traces, None, f"bpm at {trend.power_w:.0f} W", xaxis=DATE_AXIS, shapes=marks)


def curve_figure(athlete: Athlete, choice: Choice) -> Figure:
    calculator = Calculator(athlete, choice.sport, choice.model)
    if calculator.fit is None:
        return figure([], "W", "bpm")
    bpm, margin_bpm, _ = calculator.fit.steady(powers_w := POWERS_W[::5], SETTLED_S)
    # A bent curve can come down again, so it ends where it first passes the maximum or at its top.
    shown = slice(int(np.argmax(np.minimum(bpm, calculator.max_hr_bpm))) + 1)
    powers_w, bpm, margin_bpm = powers_w[shown].copy(), bpm[shown].round(1), margin_bpm[shown]
    traces = [
        band("80% band", powers_w, bpm - margin_bpm, bpm + margin_bpm, MODEL),
        line("Expected", powers_w, bpm, MODEL),
    ]
    return figure(traces, "W", "bpm after 20 minutes")


def live_figure(athlete: Athlete, choice: Choice) -> Figure:
    ride = live.in_progress(athlete).first()
    if ride is None:
        return figure([], "minutes", "bpm")
    analysis = live.analysis_of(ride, choice.model)
    traces, lower = heart_traces(analysis, timeline := Timeline(analysis.samples))
    return stacked(traces, timeline.title, "bpm", lower + power_panels(analysis.samples, timeline))


def _meter_marks(days: QuerySet[DriftDay]) -> list[dict[str, object]]:
    dates = days.exclude(meter_changed_on=None).order_by().values_list("meter_changed_on", flat=True).distinct()
    return [day_mark(day, "New meter") for day in dates if day]


DRIFT_CHARTS: dict[str, Callable[[Athlete, Choice], Figure]] = {
    "days": days_figure,
    "trend": trend_figure,
    "curve": curve_figure,
    "live": live_figure,
}
