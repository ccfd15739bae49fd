"""Fitness, the power curve and time in zones, over a period."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial

from django.db.models import Max

from athletes import trends
from athletes.metrics.bests import AFTER_KJ, effort_length
from athletes.models import Athlete
from athletes.models.validators import MAX_ZONE_BOUNDS
from athletes.trends import Best, Period
from coaching.models import PlannedRide, Race
from coaching.planning.outlook import projection_of
from coaching.planning.projection import ProjectedDay
from coaching.roster.entries import entry_of
from frontend.charts.marks import illness_marks, race_marks
from frontend.charts.parts import (
    ALERT,
    DATE_AXIS,
    HEART,
    MODEL,
    OXYGEN,
    POWER,
    SECOND,
    Figure,
    Trace,
    dots,
    figure,
    line,
)

# Easy to hard, rising in lightness so that it holds without colour vision
ZONE_SCALE = (
    "#414487",
    "#355f8d",
    "#2a788e",
    "#21918c",
    "#22a884",
    "#44bf70",
    "#7ad151",
    "#bddf26",
    "#e4e419",
    "#fdd925",
)
# By the number of zones
ZONE_COLOURS = {
    count: [ZONE_SCALE[round(zone * MAX_ZONE_BOUNDS / (count - 1))] for zone in range(count)]
    for count in range(2, MAX_ZONE_BOUNDS + 2)
}
PROJECTED_FOR = timedelta(days=84)
TICKS_S = (1, 10, 60, 600, 3600, 21_600)


def fitness_figure(athlete: Athlete, period: Period, sport: str) -> Figure:
    days = trends.fitness_days(athlete, period)
    dates, whole = days["date"], {"yhoverformat": ".0f"}
    traces = [
        {
            "name": "Load",
            "type": "bar",
            "x": dates,
            "y": days["load"],
            "marker": {"color": POWER},
            "yaxis": "y3",
            **whole,
        },
        line("Fitness", dates, days["fitness"], MODEL, fill="tozeroy", fillcolor=f"{MODEL}22", **whole),
        line("Fatigue", dates, days["fatigue"], HEART, dash="dot", **whole),
        line("Form", dates, days["form"], OXYGEN, yaxis="y2", **whole),
        line("Ramp", dates, days["ramp"], POWER, dash="dash", yaxis="y2", yhoverformat=".1f"),
    ]
    ahead = _ahead(athlete)
    if ahead:
        days_ahead, loads, _, fitness, _, form = zip(*ahead, strict=True)
        outline = {"color": "transparent", "line": {"color": POWER, "width": 1}}
        same = {"legendgroup": "projected", "showlegend": False, **whole}
        traces += [
            line("Projected", days_ahead, fitness, MODEL, dash="dashdot", **same | {"showlegend": True}),
            line("Projected form", days_ahead, form, OXYGEN, dash="dashdot", yaxis="y2", **same),
            {
                "name": "Expected load",
                "type": "bar",
                "x": days_ahead,
                "y": loads,
                "marker": outline,
                "yaxis": "y3",
                **same,
            },
        ]
    shown = (dates[0], ahead[-1].date if ahead else dates[-1]) if dates else None
    marks = race_marks(athlete, *shown) + illness_marks(athlete, *shown) if shown else []
    axes = {
        "xaxis": {**DATE_AXIS, "anchor": "y3"},
        "yaxis": {"domain": [0.52, 1]},
        "yaxis2": {"domain": [0.22, 0.47], "title": {"text": "form"}, "zeroline": True},
        "yaxis3": {"domain": [0, 0.17], "title": {"text": "load"}},
    }
    return figure(traces, None, "fitness", hoversubplots="axis", shapes=marks, barmode="overlay", **axes)


def _ahead(athlete: Athlete) -> list[ProjectedDay]:
    """Up to the last race or planned ride of the next months."""
    today = athlete.local_date()
    within = {"athlete": athlete, "date__range": (today + timedelta(days=1), today + PROJECTED_FOR)}
    ends = [model.objects.filter(**within).aggregate(last=Max("date"))["last"] for model in (Race, PlannedRide)]
    return projection_of(entry_of(None, athlete), max(filter(None, ends))) if any(ends) else []


def power_curve_figure(athlete: Athlete, period: Period, sport: str) -> Figure:
    bests = trends.best_efforts(athlete, period, sport)
    styles = (("Best", MODEL, "solid"), ("After 1,000 kJ", OXYGEN, "dash"), ("After 2,000 kJ", HEART, "dot"))
    traces = [
        curve(name, bests, colour, dash=dash, after_kj=after_kj)
        for after_kj, (name, colour, dash) in zip(AFTER_KJ, styles, strict=True)
    ]
    if period.since and period.until:
        days, eve = (period.until - period.since).days + 1, period.since - timedelta(days=1)
        earlier = {
            f"The {days} days before": (Period.last(days, eve), SECOND, "longdash"),
            "All earlier": (Period(until=eve), POWER, "dashdot"),
        }
        for name, (before, colour, dash) in earlier.items():
            traces.append(curve(name, trends.best_efforts(athlete, before, sport), colour, dash=dash))
    if efforts := trends.critical_power(bests).efforts:
        lengths_s, powers_w = [best.duration_s for best in efforts], [best.power_w for best in efforts]
        traces.append(
            dots("Critical power’s efforts", lengths_s, powers_w, ALERT, symbol="diamond", size=9, hoverinfo="skip")
        )
    return curve_figure(traces)


def curve(name: str, bests: Sequence[Best], colour: str, *, dash: str = "solid", after_kj: int = 0) -> Trace:
    """A click on a point opens its ride."""
    own = [best for best in bests if best.after_kj == after_kj]
    return line(
        name,
        [best.duration_s for best in own],
        [best.power_w for best in own],
        colour,
        dash=dash,
        customdata=[f"/rides/{best.ride_id}/" for best in own],
        text=[f"{effort_length(best.duration_s)}, {best.date.day} {best.date:%b %Y}" for best in own],
        hovertemplate="%{y:.0f} W for %{text}<extra></extra>",
    )


def curve_figure(traces: list[Trace]) -> Figure:
    ticks = {"type": "log", "tickvals": TICKS_S, "ticktext": list(map(effort_length, TICKS_S)), "tickangle": 0}
    shown = [trace for trace in traces if trace["x"]]
    return figure(shown, None, "W", xaxis=ticks, yaxis={"rangemode": "tozero"}, hovermode="closest")


def zones_figure(sensor: str, athlete: Athlete, period: Period, sport: str) -> Figure:
    hours: dict[str, dict[tuple[int, str], dict[date, float]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(float))
    )
    for row in trends.weekly_zones(athlete, period, sport, [sensor]):
        hours[row["scheme"]][row["zone"], row["name"]][row["week"]] += round(row["time_s"] / 3600, 2)
    traces = [
        {
            "name": name if len(hours) == 1 else f"{name} ({scheme})",
            "type": "bar",
            "x": list(weeks),
            "y": list(weeks.values()),
            "marker": {"color": colour},
            "xperiod": 7 * 86_400_000,
            "xperiod0": "2001-01-01",
            "xperiodalignment": "start",
        }
        for scheme, zones in hours.items()
        for ((_, name), weeks), colour in zip(sorted(zones.items()), ZONE_COLOURS[len(zones)], strict=True)
    ]
    return figure(traces, None, "hours a week", xaxis=DATE_AXIS, barmode="stack")


TRAINING_CHARTS: dict[str, Callable[[Athlete, Period, str], Figure]] = {
    "fitness": fitness_figure,
    "power-curve": power_curve_figure,
    "power-zones": partial(zones_figure, "power"),
    "hr-zones": partial(zones_figure, "heart_rate"),
}
