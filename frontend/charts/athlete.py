"""Figures across an athlete's history."""

from collections.abc import Callable

from athletes.models import Athlete, LabTest
from forecasting.methods.steps import HORIZONS_S
from frontend.charts.parts import DATE_AXIS, HEART, MODEL, OXYGEN, POWER, Figure, dots, figure, line
from physiology.models import PersonalModel, RideOxygen
from physiology.oxygen import OxygenModels


def forecast_figure(athlete: Athlete) -> Figure:
    models = PersonalModel.objects.filter(athlete=athlete, kind=PersonalModel.Kind.FORECAST).order_by("sport", "-pk")
    errors_bpm = models.values_list("details", flat=True).first() or {}
    minutes = [horizon_s / 60 for horizon_s in HORIZONS_S]
    traces = [
        line("Stays as it is", minutes, errors_bpm.get("persistence"), POWER, dash="dot"),
        line("Population", minutes, errors_bpm.get("population"), OXYGEN, dash="dash"),
        line("Personal", minutes, errors_bpm.get("personal"), MODEL, mode="lines+markers"),
    ]
    return figure(traces, "minutes ahead", "mean error, bpm", yaxis={"rangemode": "tozero"})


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
    "forecast": forecast_figure,
    "ao20": ao20_figure,
}
