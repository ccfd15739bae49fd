"""The figures of any part of a ride."""

from typing import Any

import numpy as np
from django.core.exceptions import ValidationError

from athletes.metrics.summary import reduced, stretch
from physiology.drift.analysis import Analysis


def interval_figures(analysis: Analysis, rows: slice) -> dict[str, Any]:
    if not analysis.samples.channels or rows.start >= rows.stop:
        raise ValidationError("Nothing was recorded in that time.")
    part, streams = analysis.samples.part(rows), analysis.streams()
    cadence_rpm, figures = part["cadence_rpm"], stretch(analysis.samples, rows)
    return figures | {
        "speed_m_s": figures["distance_m"] and round(figures["distance_m"] / len(part), 2),
        "max_power_w": reduced(part["power_w"], np.max),
        "work_kj": reduced(part["power_w"] / 1000, np.sum),
        "cadence_rpm": reduced(cadence_rpm[cadence_rpm > 0], np.mean),
        "rise_m": reduced(part["altitude_m"], lambda altitude_m: altitude_m[-1] - altitude_m[0]),
        "expected_hr_bpm": reduced(streams.expected_hr_bpm[rows], np.mean),
        "residual_bpm": reduced(streams.residual_bpm[rows], np.mean),
    }
