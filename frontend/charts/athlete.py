"""Figures across an athlete's history."""

from collections.abc import Callable

from athletes.models import Athlete, LabTest, ModelledSport
from forecasting.methods.steps import HORIZONS_S
from frontend.charts.parts import ALERT, DATE_AXIS, HEART, MODEL, OXYGEN, POWER, Figure, band, dots, figure, line
from physiology.models import DriftDay, PersonalModel, RideOxygen
from physiology.oxygen import OxygenModels


def drift_figure(athlete: Athlete) -> Figure:
    days = DriftDay.objects.filter(athlete=athlete).order_by("date")
    columns = ("sport", "date", "drift_bpm", "recent_drift_bpm", "low_bpm", "high_bpm", "alert")
    rows, traces = list(days.values_list(*columns, named=True)), []
    sports = [sport for sport in ModelledSport if any(row.sport == sport for row in rows)]
    for sport, colour in zip(sports, (MODEL, OXYGEN), strict=False):
        _, dates, drift_bpm, recent_bpm, low_bpm, high_bpm, _ = zip(*(r for r in rows if r.sport == sport), strict=True)
        of_sport = f", {sport}" if len(sports) > 1 else ""
        traces += [
            band(f"Normal{of_sport}", dates, low_bpm, high_bpm, colour),
            dots(f"Day{of_sport}", dates, drift_bpm, colour),
            line(f"Three days{of_sport}", dates, recent_bpm, colour),
        ]
    if alerts := {row.date: row.drift_bpm for row in rows if row.alert}:
        traces.append(dots("Alert", list(alerts), list(alerts.values()), ALERT, symbol="diamond", size=11))
    return figure(traces, None, "bpm above expected", xaxis=DATE_AXIS, yaxis={"zeroline": True})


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
    "drift": drift_figure,
    "forecast": forecast_figure,
    "ao20": ao20_figure,
}
