"""A pacing plan from start to finish."""

import numpy as np

from forecasting.pacing.estimates import Estimate
from frontend import units
from frontend.charts.parts import FREE_SCALE, HEART, MODEL, OXYGEN, POWER, Figure, band, line, stacked
from frontend.charts.zones import with_zones

SHARE = 0.19
# The axis leaves out the rise from rest, which would take most of its height.
RISING_S = 90


def plan_figure(estimate: Estimate) -> Figure:
    streams = {name: values.round(1) for name, values in estimate.streams().items()}
    along, height = units.current().distance if estimate.course else units.Unit("minutes", 60), units.current().height
    x, x_title = along.shown(streams["distance_m" if estimate.course else "time_s"]).round(3), along.name
    panels = [(line("Power", x, streams["power_w"], POWER, fill="tozeroy", fillcolor=f"{POWER}30"), "W")]
    if np.isfinite(streams["balance_j"]).any():
        panels.append((line("W′ balance", x, (streams["balance_j"] / 1000).round(1), MODEL), "kJ"))
    if estimate.course:
        panels.append((line("Altitude", x, height.shown(streams["altitude_m"]).round(1), OXYGEN), height.name))
    if estimate.fit:
        heart = [
            band("80% band", x, streams["low_bpm"], streams["high_bpm"], HEART),
            line("Heart rate", x, streams["heart_rate_bpm"], HEART),
        ]
        settled = streams["time_s"] >= min(RISING_S, streams["time_s"][-1] / 4)
        shown_bpm = np.r_[streams["low_bpm"][settled], streams["high_bpm"][settled]]
        drawn = with_zones(
            stacked(heart, x_title, "bpm", panels, SHARE), estimate.profile.hr_zones, shown_bpm, estimate.plan.hr_zone
        )
    else:
        (first, unit), *panels = panels
        drawn = stacked([first], x_title, unit, panels)
    if estimate.course:
        drawn["layout"][f"yaxis{len(panels) + 1}"] |= FREE_SCALE
    return drawn
