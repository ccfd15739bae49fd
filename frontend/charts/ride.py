"""A ride's linked chart: heart rate beside its expectation, power beside the plan, cadence and altitude."""

from typing import Any

import numpy as np

from coaching.planning.comparison import Comparison
from frontend import units
from frontend.charts.parts import (
    FREE_SCALE,
    HEART,
    MODEL,
    OXYGEN,
    POWER,
    SECOND,
    Figure,
    Timeline,
    Trace,
    band,
    line,
    stacked,
)
from frontend.units import Unit
from physiology.drift.analysis import Analysis

POWER_SHARE, OTHER_SHARE = 0.27, 0.125


def heart_traces(analysis: Analysis, timeline: Timeline) -> tuple[list[Trace], list[tuple[Trace, str]]]:
    """Those of the main panel, and the residual's panel if there is one."""
    minutes, (expected_bpm, low_bpm, high_bpm, residual_bpm) = timeline.minutes, map(timeline.thin, analysis.streams())
    traces = [line("Heart rate", minutes, timeline.thin(analysis.samples["heart_rate_bpm"]), HEART)]
    if np.isfinite(expected_bpm).any():
        traces[:0] = [
            band("80% band", minutes, low_bpm, high_bpm, MODEL),
            line("Expected", minutes, expected_bpm, MODEL, dash="dot"),
        ]
    return traces, [(line("Residual", minutes, residual_bpm, OXYGEN), "± bpm")] * bool(np.isfinite(residual_bpm).any())


def linked_figure(analysis: Analysis, comparison: Comparison | None, shown: slice) -> Figure:
    samples, timeline = analysis.samples, Timeline(analysis.samples, shown=shown)
    traces, lower = heart_traces(analysis, timeline)
    height = units.current().height
    panels = {
        "power_w": ("Power", Unit("W")),
        "cadence_rpm": ("Cadence", Unit("rpm")),
        "altitude_m": ("Altitude", height),
    }
    for channel, (name, shown_in) in panels.items():
        if channel in samples:
            thinned = timeline.thin(shown_in.shown(samples[channel]))
            lower.append((line(name, timeline.minutes, thinned, POWER, showlegend=False), shown_in.name))
    axes = {unit: f"y{number}" for number, (_, unit) in enumerate(lower, 2)} | {"bpm": "y"}
    drawn = stacked(
        traces, timeline.title, "bpm", lower, [POWER_SHARE if unit == "W" else OTHER_SHARE for _, unit in lower]
    )
    for unit, values in zip(("W", "bpm"), comparison.along_the_ride if comparison else (), strict=False):
        if unit in axes and np.isfinite(values).any():
            style: dict[str, Any] = {
                "dash": "dash",
                "yaxis": axes[unit],
                "legendgroup": "planned",
                "showlegend": unit == "W",
            }
            drawn["data"].append(line("Planned", timeline.minutes, timeline.thin(values), SECOND, **style))
    # A drag then selects only time, and each selection brings its own range.
    for unit, axis in axes.items():
        drawn["layout"][axis.replace("y", "yaxis")] |= {"fixedrange": True} | (
            FREE_SCALE if unit in (height.name, "rpm") else {}
        )
    drawn["layout"]["uirevision"] = str(shown)
    return drawn
