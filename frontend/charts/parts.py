"""Plotly figures as plain dictionaries: plotly.py's validation would take longer than the rest of a request.

Plotly reads markup in every label, so users' text never goes into a figure.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from athletes.recordings.samples import Floats, Samples

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's palette, which holds without colour vision
HEART, MODEL, OXYGEN, ALERT, POWER = "#d55e00", "#2b8fd0", "#009e73", "#cc3311", "#8a94a3"
SECOND = "#cc79a7"
MAX_POINTS = 900
PANEL_GAP = 0.035
# For a panel whose values lie far from zero
FREE_SCALE = {"rangemode": "normal", "zeroline": False}
DATE_AXIS = {"type": "date", "hoverformat": "%-d %b %Y"}


def figure(traces: list[Trace], x_title: str | None, y_title: str, **layout: Any) -> Figure:
    axes = {"xaxis": {"title": {"text": x_title}}, "yaxis": {"title": {"text": y_title}}}
    return {"data": traces, "layout": layout | {name: axis | layout.get(name, {}) for name, axis in axes.items()}}


def stacked(
    traces: list[Trace],
    x_title: str | None,
    y_title: str,
    lower: list[tuple[Trace, str]],
    share: float | Sequence[float] = 0.25,
) -> Figure:
    """With a shallow panel below for each of `lower`: a trace and its unit. `share` is of the height, or one each."""
    tops = [*np.broadcast_to(share, len(lower))[::-1].cumsum()[::-1].tolist(), 0]
    axes: dict[str, Any] = {"yaxis": {"domain": [tops[0], 1]}}
    for number, ((trace, unit), (top, bottom)) in enumerate(zip(lower, pairwise(tops), strict=True), 2):
        scale = {"rangemode": "tozero", "zeroline": True, "nticks": 4, "title": {"text": unit}}
        axes[f"yaxis{number}"] = {"domain": [bottom, top - PANEL_GAP]} | scale
        axes["xaxis"], traces = {"anchor": f"y{number}"}, [*traces, trace | {"yaxis": f"y{number}"}]
    return figure(traces, x_title, y_title, hoversubplots="axis", **axes)


def line(name: str, x: Any, y: Any, colour: str, *, dash: str = "solid", **options: Any) -> Trace:
    return {
        "name": name,
        "x": x,
        "y": y,
        "mode": "lines",
        "line": {"color": colour, "width": 1.6, "dash": dash},
    } | options


def dots(name: str, x: Any, y: Any, colour: str, *, symbol: str = "circle", size: int = 6, **options: Any) -> Trace:
    marker = {"color": colour, "symbol": symbol, "size": size}
    return {"name": name, "x": x, "y": y, "mode": "markers", "marker": marker} | options


def band(name: str, x: Any, low: Any, high: Any, colour: str) -> Trace:
    """One closed shape for each unbroken stretch, since Plotly would fill across gaps."""
    x, low, high = np.asarray(x), np.asarray(low, float), np.asarray(high, float)
    known = np.flatnonzero(np.isfinite(low + high))
    outline_x: list[Any] = []
    outline_y: list[Any] = []
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        outline_x += [*x[run].tolist(), *x[run[::-1]].tolist(), None]
        outline_y += [*low[run].round(1).tolist(), *high[run[::-1]].round(1).tolist(), None]
    shape = {"mode": "none", "fill": "toself", "fillcolor": f"{colour}2e", "hoverinfo": "skip"}
    return {"name": name, "x": outline_x, "y": outline_y} | shape


class Timeline:
    """Thins a recording's series to a drawable number of means, with gaps for pauses and dropouts."""

    def __init__(self, samples: Samples, finest_step_s: int = 1, shown: slice = slice(None)) -> None:
        first_s, last_s = samples.timeline_index[shown][[0, -1]].tolist()
        self.step_s = max(-(-(last_s - first_s + 1) // MAX_POINTS), finest_step_s)
        is_shortened = samples.timeline_index[-1] < samples.time_s[-1] - samples.time_s[0]
        self.title = "minutes, long pauses shortened" if is_shortened else "minutes"
        self._point = (samples.timeline_index - first_s) // self.step_s
        self.minutes = ((first_s + (np.arange((last_s - first_s) // self.step_s + 1) + 0.5) * self.step_s) / 60).round(
            2
        )

    def thin(self, values: Floats, rows: Any = slice(None), decimals: int = 1) -> Floats:
        """`rows` says which samples the values belong to."""
        point, points = self._point[rows], len(self.minutes)
        known = np.isfinite(values) & (point >= 0) & (point < points)
        with np.errstate(invalid="ignore"):
            sums = np.bincount(point[known], values[known], points)
            return (sums / np.bincount(point[known], minlength=points)).round(decimals)


def power_panels(samples: Samples, timeline: Timeline) -> list[tuple[Trace, str]]:
    if "power_w" not in samples:
        return []
    return [(line("Power", timeline.minutes, timeline.thin(samples["power_w"]), POWER), "W")]
