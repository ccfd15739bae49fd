"""A day's drift in plain words. Each gives an empty text where it has nothing to say."""

from django.utils.dateformat import format as format_date

from physiology.models import DriftDay

# A fall continues a trend unless it is this much larger.
BEYOND_TREND_BPM = 4


def alert(day: DriftDay) -> str:
    if day.alert is None or day.recent_drift_bpm is None:
        return ""
    explained_bpm = day.recent_explained_bpm or 0
    unexplained_bpm, days = day.recent_drift_bpm - explained_bpm, ", ".join(map(signed, day.recent_days_bpm))
    allowance = f", after allowing {signed(explained_bpm)} for heat and riding in or out" * (abs(explained_bpm) >= 1)
    side = "above" if unexplained_bpm > 0 else "below"
    return (
        f"For the work done, heart rate averaged {abs(unexplained_bpm):.0f} bpm {side}"
        f" normal over the last three {day.sport} days{allowance} ({days}; usually within ±{day.normal_bpm:.0f}). "
        f"{' '.join(filter(None, [_advice(day), meter_step(day)]))}"
    )


def is_probably_fitness(day: DriftDay) -> bool:
    """Of a low alert: it felt no harder than usual or, if nobody said, it has been coming for months."""
    if day.meter_changed_on or day.felt_hard is not None:
        return not (day.meter_changed_on or day.felt_hard)
    trend_bpm = day.earlier_trend_bpm or 0
    return trend_bpm < 0 and (day.recent_drift_bpm or 0) >= trend_bpm - BEYOND_TREND_BPM


def meter_step(day: DriftDay) -> str:
    if day.meter_step_bpm is None or day.meter_changed_on is None:
        return ""
    return (
        f"Drift stepped by {signed(day.meter_step_bpm)} bpm when a new power meter appeared on "
        f"{format_date(day.meter_changed_on, 'j M')}: it may read differently, so check its calibration."
    )


def trend(day: DriftDay) -> str:
    if day.trend_bpm is None or day.trend_since is None:
        return ""
    since = f"since {format_date(day.trend_since, 'j M')}"
    if not day.is_trend_clear:
        return f"No clear change {since}: {signed(day.trend_bpm)} ± {day.trend_margin_bpm:.0f} bpm for the same power."
    return (
        f"Heart rate for the same {day.sport} power has {'fallen' if day.trend_bpm < 0 else 'risen'} by "
        f"{abs(day.trend_bpm):.0f} ± {day.trend_margin_bpm:.0f} bpm {since}."
    )


def too_variable(day: DriftDay) -> str:
    if not day.is_too_variable:
        return ""
    return (
        f"In {day.sport}, drift varies by ±{day.normal_bpm:.0f} bpm from day to day, too much to judge: only a very "
        "large change raises an alert. A wrist sensor or a second power meter is a common cause."
    )


def _advice(day: DriftDay) -> str:
    if day.alert == DriftDay.Alert.HIGH:
        return f"{'It felt hard too. ' * bool(day.felt_hard)}Ask about illness, sleep and drinking."
    if day.felt_hard:
        return "It felt harder than usual, so this may be overreaching and not good form."
    if not is_probably_fitness(day):
        return "Fitter, or overreached? Ask how it felt." if day.felt_hard is None else ""
    if day.felt_hard is None:
        return (
            f"It continues a fall of {-(day.earlier_trend_bpm or 0):.0f} bpm over months, so this is probably fitness."
        )
    return "It felt no harder than usual, so this is probably fitness."


def signed(bpm: float) -> str:
    return f"{bpm:+.0f}".replace("-", "−") if round(bpm) else "0"
