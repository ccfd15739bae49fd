"""Figures along one ride."""

from collections.abc import Callable

import numpy as np

from athletes import trends
from athletes.models import Athlete, Ride
from athletes.profiles import ride_profile
from athletes.recordings.samples import Samples
from athletes.ride_metrics import balance_j
from frontend.charts.parts import (
    ALERT,
    MODEL,
    OXYGEN,
    POWER,
    Figure,
    Timeline,
    Trace,
    band,
    dots,
    figure,
    line,
)
from frontend.charts.training import curve, curve_figure
from physiology.methods.gas.inputs import Inputs
from physiology.oxygen.serving import OxygenModels


def oxygen_figure(ride: Ride) -> Figure:
    samples = ride.samples()
    timeline = Timeline(samples)
    return figure(oxygen_traces(ride.athlete, samples, timeline), timeline.title, "ml/min")


def balance_figure(ride: Ride) -> Figure:
    samples = ride.samples()
    timeline, w_prime_j = Timeline(samples), balance_j(samples, ride_profile(ride))
    traces = [] if w_prime_j is None else [line("W′ balance", timeline.minutes, timeline.thin(w_prime_j / 1000), MODEL)]
    return figure(traces, timeline.title, "kJ", yaxis={"zeroline": True, "rangemode": "tozero"})


def power_curve_figure(ride: Ride) -> Figure:
    athlete = ride.athlete
    recent = trends.best_efforts(athlete, trends.recent(athlete, athlete.local_date(ride.start_time)), ride.sport)
    own = trends.power_curve(athlete, Ride.objects.filter(pk=ride.pk))
    return curve_figure([curve("Best of 90 days", recent, POWER, dash="dot"), curve("This ride", own, MODEL)])


def oxygen_traces(athlete: Athlete, samples: Samples, timeline: Timeline) -> list[Trace]:
    models, inputs = OxygenModels.of(athlete), Inputs(samples)
    vo2_ml_min, has_power = models.model.estimate(inputs), "power_w" in samples
    peak = models.peak(inputs, vo2_ml_min)
    if peak is None:
        return []
    shown, reach = timeline.thin(vo2_ml_min), models.vo2_band_ml_min(has_power)
    minute = round(float(samples.timeline_index[np.searchsorted(samples.time_s, peak.time_s)]) / 60, 2)
    error = {"type": "constant", "value": round(models.ao20_band_ml_min(has_power)), "thickness": 1}
    return [
        band("80% band", timeline.minutes, np.maximum(shown - reach, 0), shown + reach, OXYGEN),
        line("Estimated VO2", timeline.minutes, shown, OXYGEN),
        dots("Peak AO20", [minute], [peak.ao20_ml_min], ALERT, symbol="diamond", size=10, error_y=error),
    ]


RIDE_CHARTS: dict[str, Callable[[Ride], Figure]] = {
    "oxygen": oxygen_figure,
    "balance": balance_figure,
    "power-curve": power_curve_figure,
}
