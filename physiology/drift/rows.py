"""What is stored of a judged day."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from physiology.methods.drift.alerts import Verdict
from physiology.methods.drift.days import Day
from physiology.methods.drift.sums import SUMS_VERSION
from physiology.methods.drift.trend import Change


def drift_row(verdict: Verdict, trends: Mapping[date, Change | None]) -> dict[str, Any]:
    reading, step, change = verdict.reading, verdict.meter_step, trends[verdict.reading.date]
    earlier = trends[verdict.earlier[-1].date] if verdict.alert and verdict.earlier else None
    figures_bpm = {
        "drift_bpm": reading.drift_bpm,
        "margin_bpm": reading.margin_bpm,
        "heat_bpm": reading.heat_bpm,
        "indoor_bpm": reading.indoor_bpm,
        "low_bpm": reading.heat_bpm + reading.indoor_bpm - verdict.normal_bpm,
        "high_bpm": reading.heat_bpm + reading.indoor_bpm + verdict.normal_bpm,
        "recent_drift_bpm": verdict.recent_bpm,
        "recent_explained_bpm": verdict.recent_explained_bpm,
        "meter_step_bpm": step and step.bpm,
        "trend_bpm": change and change.bpm,
        "earlier_trend_bpm": earlier.bpm if earlier and earlier.is_clear else None,
        "trend_margin_bpm": change and change.margin_bpm,
    }
    return {name: rounded(bpm) for name, bpm in figures_bpm.items()} | {
        "date": reading.date,
        "recent_days_bpm": [round(day.drift_bpm) for day in verdict.episode],
        "alert": verdict.alert,
        "felt_hard": verdict.felt_hard,
        "is_too_variable": verdict.is_too_variable,
        "meter_changed_on": step and step.date,
        "is_trend_clear": bool(change and change.is_clear),
        "trend_since": change and change.since,
    }


def learnt_row(day: Day) -> dict[str, Any]:
    stored = {"sums_version": SUMS_VERSION, "model": day.after.model.dump(), "means": day.means.astype("<f4").tobytes()}
    return {"date": day.date, "learnt_s": day.after.learnt.scored_s, **stored}


def rounded(bpm: float | None) -> float | None:
    return None if bpm is None else round(bpm, 2)
