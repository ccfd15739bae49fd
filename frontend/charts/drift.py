"""Figures of drift: over days, over months, and along a ride."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from athletes.models import Athlete
from frontend.charts.parts import (
    ALERT,
    DATE_AXIS,
    HEART,
    MODEL,
    OXYGEN,
    POWER,
    Figure,
    Timeline,
    band,
    dots,
    figure,
    line,
    power_panels,
    stacked,
)
from physiology.drift import live
from physiology.drift.analysis import Analysis
from physiology.drift.baselines import Baseline, drift_days
from physiology.drift.efforts import Calculator
from physiology.methods.drift.steady import POWERS_W, SETTLED_S
from physiology.models import DriftDay

SHOWN_DAYS = 182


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
    yaxis = {"zeroline": True, "hoverformat": "+.1f"}
    return figure(traces, None, "bpm above expected", xaxis=DATE_AXIS, yaxis=yaxis, shapes=_meter_marks(days))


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
    return ride_figure(live.analysis_of(ride, choice.model)) if ride else figure([], "minutes", "bpm")


def ride_figure(analysis: Analysis) -> Figure:
    samples, timeline = analysis.samples, Timeline(analysis.samples)
    minutes, (expected_bpm, low_bpm, high_bpm, residual_bpm) = timeline.minutes, map(timeline.thin, analysis.streams())
    traces, lower = [line("Heart rate", minutes, timeline.thin(samples["heart_rate_bpm"]), HEART)], []
    if np.isfinite(expected_bpm).any():
        traces[:0] = [
            band("80% band", minutes, low_bpm, high_bpm, MODEL),
            line("Expected", minutes, expected_bpm, MODEL),
        ]
    if np.isfinite(residual_bpm).any():
        lower.append((line("Residual", minutes, residual_bpm, OXYGEN), "± bpm"))
    return stacked(traces, timeline.title, "bpm", lower + power_panels(samples, timeline))


def _meter_marks(days: QuerySet[DriftDay]) -> list[dict[str, object]]:
    dates = days.exclude(meter_changed_on=None).order_by().values_list("meter_changed_on", flat=True).distinct()
    mark = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": POWER, "width": 1, "dash": "dash"}}
    label = {"text": "New meter", "textposition": "end", "font": {"size": 11}}
    return [mark | {"x0": day, "x1": day, "label": label} for day in dates]


DRIFT_CHARTS: dict[str, Callable[[Athlete, Choice], Figure]] = {
    "days": days_figure,
    "trend": trend_figure,
    "curve": curve_figure,
    "live": live_figure,
}
