"""Heart-rate zones behind a chart."""

from itertools import pairwise

import numpy as np

from athletes.profiles import Zones
from athletes.recordings.samples import RIDE_CHANNELS, Floats
from frontend.charts.parts import POWER, Figure
from frontend.charts.training import ZONE_COLOURS

ROOM_BPM = 4


def with_zones(figure: Figure, zones: Zones, shown_bpm: Floats, target: int | None = None) -> Figure:
    """The axis is fitted to `shown_bpm`, since it would otherwise take in every zone."""
    if not zones.bounds or np.isnan(shown_bpm).all():
        return figure
    lowest_bpm, highest_bpm = np.nanmin(shown_bpm) - ROOM_BPM, np.nanmax(shown_bpm) + ROOM_BPM
    edges_bpm = np.clip([0, *zones.bounds, RIDE_CHANNELS["heart_rate_bpm"][1] + ROOM_BPM], lowest_bpm, highest_bpm)
    stripes = zip(pairwise(edges_bpm.tolist()), zones.names, ZONE_COLOURS[len(zones.names)], strict=True)
    shapes = [
        {"type": "rect", "layer": "below", "xref": "paper", "x0": 0, "x1": 1, "y0": low, "y1": high}
        | {"fillcolor": colour + ("38" if number == target else "14"), "line": {"width": 0.5, "color": f"{POWER}55"}}
        | {
            "label": {
                "text": f"Z{name.split()[0]}",
                "textposition": "middle right",
                "font": {"size": 10, "color": POWER},
            }
        }
        for number, ((low, high), name, colour) in enumerate(stripes, 1)
        if high > low
    ]
    layout = figure["layout"]
    return figure | {
        "layout": layout | {"shapes": shapes, "yaxis": layout["yaxis"] | {"range": [lowest_bpm, highest_bpm]}}
    }
