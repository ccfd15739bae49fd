"""Figures of one gas test or lactate test."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from athletes.lab_tests import earlier_tests
from athletes.metrics.lab import stages
from athletes.metrics.ventilatory import Rise
from athletes.models import LabTest, LactateTest
from athletes.recordings.samples import Floats, Samples
from athletes.recordings.signals import smoothed
from frontend.charts.parts import (
    ALERT,
    HEART,
    MODEL,
    OXYGEN,
    POWER,
    Figure,
    Timeline,
    Trace,
    dots,
    figure,
    line,
    power_panels,
    stacked,
)
from frontend.charts.recordings import oxygen_traces

POINT_S, PAST_PEAK_S = 10, 30
THRESHOLD_COLOURS = (OXYGEN, ALERT)


class Series(NamedTuple):
    name: str
    unit: str
    colour: str
    channel: str
    per: str = ""
    scale: float = 1

    def is_in(self, samples: Samples) -> bool:
        return all(channel in samples for channel in (self.channel, self.per) if channel)

    def values(self, rise: Rise) -> Floats:
        return (self.scale * rise.smooth(self.channel) / (rise.smooth(self.per) if self.per else 1)).round(2)


VO2, VCO2 = Series("VO2", "ml/min", OXYGEN, "vo2_ml_min"), Series("VCO2", "ml/min", MODEL, "vco2_ml_min")
AIR = Series("Ventilation", "l/min", MODEL, "ventilation_l_min")
HEART_RATE = Series("Heart rate", "bpm", HEART, "heart_rate_bpm")
WATTS = Series("Power", "W", POWER, "power_w")
EQUIVALENTS = tuple(
    Series(f"VE/{gas.name}", "l of air per l", gas.colour, AIR.channel, gas.channel, 1000) for gas in (VO2, VCO2)
)
RATIO = Series("VCO2/VO2", "ratio", MODEL, VCO2.channel, VO2.channel)


class Panel(NamedTuple):
    title: str
    series: tuple[Series, ...]
    # Time, if there is none
    against: Series | None = None

    def shown(self, samples: Samples) -> list[Series]:
        return [one for one in self.series if one.is_in(samples) and (not self.against or self.against.is_in(samples))]


# Wasserman's nine
PANELS = {
    "gases": Panel("VO2 and VCO2", (VO2, VCO2, WATTS)),
    "heart": Panel(
        "Heart rate and O2 pulse",
        (HEART_RATE, Series("O2 pulse", "ml a beat", OXYGEN, VO2.channel, HEART_RATE.channel)),
    ),
    "v-slope": Panel("V-slope: VCO2 and heart rate by VO2", (VCO2, HEART_RATE), VO2),
    "equivalents": Panel("Ventilatory equivalents", EQUIVALENTS),
    "ventilation": Panel("Ventilation", (AIR,)),
    "ventilation-by-co2": Panel("Ventilation by VCO2", (AIR,), VCO2),
    "end-tidal": Panel(
        "End-tidal pressures",
        (Series("O2", "mmHg", OXYGEN, "end_tidal_o2_mmhg"), Series("CO2", "mmHg", MODEL, "end_tidal_co2_mmhg")),
    ),
    "exchange-ratio": Panel("Respiratory exchange ratio", (RATIO,)),
    "tidal-volume": Panel(
        "Tidal volume by ventilation", (Series("Tidal volume", "l", MODEL, AIR.channel, "breaths_per_min"),), AIR
    ),
}


def panel_figure(panel: Panel, test: LabTest) -> Figure:
    rise = Rise(test.samples())
    shown = panel.shown(rise.samples) or [VO2]
    x = panel.against.values(rise) if panel.against else (rise.samples.time_s / 60).round(2)
    # Recovery runs back along another path, which would hide the bends.
    rows = np.arange(0, rise.peak_row + 1 if panel.against else len(x), POINT_S)
    draw: Callable[..., Trace] = partial(dots, size=4) if panel.against else line
    second = next((one.unit for one in shown if one.unit != shown[0].unit), None)
    traces = [
        draw(one.name, x[rows], one.values(rise)[rows], one.colour, yaxis="y2" if one.unit == second else "y")
        for one in shown
    ]
    places = [point and x[rise.row_at(point["time_s"])] for point in test.thresholds]
    return figure(
        traces,
        f"{panel.against.name}, {panel.against.unit}" if panel.against else "minutes",
        shown[0].unit,
        shapes=_marks("VT", places),
        hovermode="closest" if panel.against else "x unified",
        **_second_axis(second),
    )


def thresholds_figure(test: LabTest) -> Figure:
    """A threshold that was not found has a faint line at the edge, to drag in."""
    rise = Rise(test.samples())
    shown = [one for one in EQUIVALENTS if one.is_in(rise.samples)] or [RATIO if RATIO.is_in(rise.samples) else VO2]
    # Recovery would set the scale.
    last_row = max([rise.peak_row + PAST_PEAK_S, *(rise.row_at(point["time_s"]) for point in test.thresholds if point)])
    rows = np.arange(0, min(last_row, len(rise.samples)), POINT_S // 2)
    minutes = (rise.samples.time_s[rows] / 60).round(2)
    traces = [line(one.name, minutes, one.values(rise)[rows], one.colour) for one in shown]
    lower = VO2 if "power_w" not in rise.samples else WATTS
    panels = [(line(lower.name, minutes, lower.values(rise)[rows], POWER), lower.unit)] * (lower not in shown)
    drawn = stacked(traces, "minutes", shown[0].unit, panels)
    edges_s = rise.samples.time_s[rows[-1]] * np.array([0.04, 0.96])
    places_s = [point["time_s"] if point else edge_s for point, edge_s in zip(test.thresholds, edges_s, strict=True)]
    marks = zip(_marks("VT", [time_s / 60 for time_s in places_s], width=3), test.thresholds, strict=True)
    drawn["layout"]["shapes"] = [mark | {"opacity": 1 if point else 0.3} for mark, point in marks]
    return drawn


def fuel_figure(test: LabTest) -> Figure:
    known = [stage for stage in stages(Rise(test.samples())) if stage.fat_g_h is not None]
    power_w = [stage.power_w for stage in known]
    traces = [
        line("Carbohydrate", power_w, [stage.carbohydrate_g_h for stage in known], HEART, mode="lines+markers"),
        line("Fat", power_w, [stage.fat_g_h for stage in known], MODEL, dash="dash", mode="lines+markers"),
    ]
    return figure(traces, "W", "g/h", yaxis={"rangemode": "tozero"})


def estimate_figure(test: LabTest) -> Figure:
    samples = test.samples()
    timeline = Timeline(samples)
    measured = line("Measured VO2", timeline.minutes, timeline.thin(smoothed(samples["vo2_ml_min"])), HEART)
    traces = [*oxygen_traces(test.athlete, samples, timeline), measured]
    return stacked(traces, timeline.title, "ml/min", power_panels(samples, timeline))


def lactate_figure(test: LactateTest) -> Figure:
    curve = test.curve
    grid_w, earlier = curve.grid_w[::5], earlier_tests(test).first()
    traces = [
        dots("Lactate", curve.power_w.tolist(), curve.lactate_mmol_l.tolist(), MODEL, size=9),
        line("Curve", grid_w.round(), curve.through_steps(grid_w).round(2), MODEL, showlegend=False, hoverinfo="skip"),
    ]
    if earlier:
        before = earlier.curve.power_w.tolist(), earlier.curve.lactate_mmol_l.tolist()
        traces.append(line(f"Lactate on {earlier.date}", *before, POWER, dash="dot"))
    if has_heart := np.isfinite(heart_bpm := curve.heart_rate_bpm(curve.power_w)).any():
        traces.append(line("Heart rate", curve.power_w.tolist(), heart_bpm, HEART, dash="dash", yaxis="y2"))
    shapes = _marks("LT", [point and point["power_w"] for point in test.thresholds])
    return figure(
        traces,
        "W",
        "mmol/l",
        yaxis={"rangemode": "tozero"},
        shapes=shapes,
        **_second_axis("bpm" if has_heart else None),
    )


def _second_axis(unit: str | None) -> dict[str, Any]:
    return (
        {"yaxis2": {"title": {"text": unit}, "overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}}
        if unit
        else {}
    )


def _marks(prefix: str, places: list[Any], width: float = 1.2) -> list[dict[str, Any]]:
    return [
        {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
        | {"line": {"color": colour, "width": width, "dash": "dot"}}
        | {
            "label": {
                "text": f"{prefix}{number}",
                "textposition": "end",
                "textangle": 0,
                "yanchor": "top",
                "xanchor": "right",
            }
        }
        for number, (x, colour) in enumerate(zip(places, THRESHOLD_COLOURS, strict=True), 1)
        if x is not None and np.isfinite(x)
    ]


LAB_CHARTS: dict[str, Callable[[LabTest], Figure]] = {
    **{name: partial(panel_figure, panel) for name, panel in PANELS.items()},
    "thresholds": thresholds_figure,
    "fuel": fuel_figure,
    "estimate": estimate_figure,
}
