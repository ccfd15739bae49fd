"""Figures across an athlete's history."""

from collections.abc import Callable
from functools import partial

from athletes.models import Athlete, LabTest, ModelledSport
from frontend.charts.forecast import errors_figure
from frontend.charts.parts import DATE_AXIS, HEART, OXYGEN, Figure, dots, figure
from physiology.models import RideOxygen
from physiology.oxygen import OxygenModels


def ao20_figure(athlete: Athlete) -> Figure:
    rides = RideOxygen.objects.filter(ride__athlete=athlete, peak_ao20_ml_min__isnull=False)
    peaks = list(rides.values_list("ride__start_time", "peak_ao20_ml_min"))
    reach = round(OxygenModels.of(athlete).ao20_band_ml_min)
    error = {"type": "constant", "value": reach, "color": f"{OXYGEN}40", "thickness": 1, "width": 0}
    dates = [athlete.local_date(start) for start, _ in peaks]
    traces = [dots("Ride, estimated", dates, [peak for _, peak in peaks], OXYGEN, error_y=error)]
    if tests := LabTest.objects.filter(athlete=athlete).values_list("date", "peak_vo2_ml_min"):
        tested_on, measured_ml_min = zip(*tests, strict=True)
        traces.append(dots("Lab, measured", tested_on, measured_ml_min, HEART, symbol="diamond", size=11))
    return figure(traces, None, "ml/min", xaxis=DATE_AXIS)


ATHLETE_CHARTS: dict[str, Callable[[Athlete], Figure]] = {
    **{f"{sport}-forecast": partial(errors_figure, sport) for sport in ModelledSport.values},
    "ao20": ao20_figure,
}
