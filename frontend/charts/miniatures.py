"""The roster's small drawings, as SVG. A template for each would slow a long roster."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from coaching.roster.week import Week
from frontend.templatetags.pulseline import MISSING, amount, signed_bpm
from physiology.models import DriftDay

DRIFT_DAYS, REACH_BPM = 28, 13
FULL_BAR_LOAD = 200


def sparklines(athlete_ids: Sequence[int]) -> list[str]:
    # A ride from a wrong clock must not stand in for today.
    eve, days = timezone.now().date() - timedelta(days=DRIFT_DAYS), {pk: list[Any]() for pk in athlete_ids}
    shown = DriftDay.objects.filter(athlete_id__in=athlete_ids, date__gt=eve, date__lte=eve + timedelta(DRIFT_DAYS + 1))
    for pk, *values in shown.order_by("date").values_list(
        "athlete_id", "date", "drift_bpm", "alert", "low_bpm", "high_bpm"
    ):
        days[pk].append(values)
    return [_sparkline(own, eve) if own else MISSING for own in days.values()]


def _sparkline(days: Sequence[Any], eve: date) -> SafeString:
    """In units of days and bpm, with up as negative. A day in alert has a head, so that it shows without colour."""
    bars, alerts, (_, latest_bpm, _, low_bpm, high_bpm) = "", "", days[-1]
    for day, drift_bpm, alert, *_ in days:
        bars += (bar := f"M{(day - eve).days} 0V{-max(min(drift_bpm, REACH_BPM), -REACH_BPM):.1f}")
        alerts += f"{bar}m-.8 0h1.6v-1.5h-1.6z" if alert else ""
    return format_html(
        '<svg class="sparkline" viewBox="0 -15 30 30" preserveAspectRatio="none" role="img"'
        ' aria-label="Latest drift {0}"><path class="normal" d="M0 -{1}H30V{1}H0z"/>'
        '<path class="bars" d="{2}"/><path class="alert" d="{3}"/></svg>',
        signed_bpm(latest_bpm),
        f"{(high_bpm - low_bpm) / 2:.1f}",
        bars,
        alerts,
    )


def load_bars(week: Week) -> SafeString:
    """A rest day is a flat line, and a day of which nothing is known an empty box."""
    full = max([FULL_BAR_LOAD, *filter(None, week.daily_loads)])
    days = [(1 + 8 * number, load) for number, load in enumerate(week.daily_loads)]
    return format_html(
        '<svg class="loads" viewBox="0 0 57 22" role="img" aria-label="Daily loads: {}">'
        '<path class="known" d="{}"/><path class="unknown" d="{}"/></svg>',
        ", ".join("unknown" if load is None else amount(load) for _, load in days),
        "".join(f"M{x} 22v-{1 + 21 * load / full:.0f}h6V22z" for x, load in days if load is not None),
        "".join(f"M{x + 0.5} 21.5v-11h5v11z" for x, load in days if load is None),
    )
