"""Figures of an athlete's oxygen models and of what they estimate."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from django.urls import reverse

from athletes.lab_tests import counted_tests
from athletes.models import Athlete, LabTest
from frontend.charts.parts import ALERT, DATE_AXIS, HEART, MODEL, OXYGEN, POWER, Figure, band, dots, figure, line
from physiology.methods.gas.inputs import HEART_RATE, VCO2, VO2
from physiology.methods.gas.parameters import unit_of
from physiology.models import PersonalModel, RideOxygen
from physiology.oxygen.lab import latest_fit
from physiology.oxygen.road import Capacity
from physiology.oxygen.serving import OxygenModels

AO20 = "ao20_ml_min"
TARGETS = {VO2: "VO2", VCO2: "VCO2", HEART_RATE: "Heart rate", AO20: "AO20"}
COLOURS, SYMBOLS = (
    (OXYGEN, HEART, MODEL, "#cc79a7", "#e69f00", ALERT),
    ("circle", "square", "diamond", "x", "triangle-up"),
)


def ao20_figure(athlete: Athlete) -> Figure:
    rides = RideOxygen.objects.filter(ride__athlete=athlete, peak_ao20_ml_min__isnull=False)
    peaks = list(rides.values_list("ride__start_time", "peak_ao20_ml_min"))
    reach = round(OxygenModels.of(athlete).ao20_band_ml_min())
    error = {"type": "constant", "value": reach, "color": f"{OXYGEN}40", "thickness": 1, "width": 0}
    dates = [athlete.local_date(start) for start, _ in peaks]
    traces = [dots("Ride, estimated", dates, [peak for _, peak in peaks], OXYGEN, error_y=error)]
    if tests := counted_tests(athlete.pk).values_list("date", "peak_vo2_ml_min"):
        tested_on, measured_ml_min = zip(*tests, strict=True)
        traces.append(dots("Lab, measured", tested_on, measured_ml_min, HEART, symbol="diamond", size=11))
    return figure(traces, None, "ml/min", xaxis=DATE_AXIS)


def vo2max_figure(athlete: Athlete) -> Figure:
    rows = Capacity(athlete).trend()

    def column(name: str) -> list[Any]:
        return [row[name] for row in rows]

    dates = [day.isoformat() for day in column("date")]
    traces = [
        band("80% interval", dates, column("low_ml_min"), column("high_ml_min"), OXYGEN),
        line("Estimate", dates, column("vo2max_ml_min"), OXYGEN),
        dots("Hard effort", dates, column("effort_ml_min"), POWER),
        dots("Lab, measured", dates, column("lab_ml_min"), HEART, symbol="diamond", size=11),
    ]
    return figure([trace for trace in traces if any(trace["y"])], None, "ml/min", xaxis=DATE_AXIS)


def points_of(model: PersonalModel | None, target: str) -> dict[str, list[list[int]]]:
    return model.details["points"][target] if model else {}


def agreement_figure(target: str, as_residuals: bool, athlete: Athlete) -> Figure:
    model = latest_fit(athlete, PersonalModel.Kind.AO20 if target == AO20 else PersonalModel.Kind.GAS_EXCHANGE)
    points, unit, traces = points_of(model, target), unit_of(target), []
    tests = LabTest.objects.filter(athlete=athlete, pk__in=points).order_by("date", "pk").values_list("pk", "date")
    for number, (pk, day) in enumerate(tests):
        measured, estimated = np.array(points[str(pk)])
        style: dict[str, Any] = {
            "colour": COLOURS[number % len(COLOURS)],
            "symbol": SYMBOLS[number % len(SYMBOLS)],
            "size": 5,
        }
        y, links = measured - as_residuals * estimated, [reverse("labtest", args=[pk])] * len(measured)
        traces.append(dots(str(day), estimated, y, customdata=links, **style))
    if traces and not as_residuals:
        ends = [bound(bound(trace["x"]) for trace in traces) for bound in (min, max)]
        traces.append(line("Equal", ends, ends, POWER, dash="dot", showlegend=False, hoverinfo="skip"))
    y_title = f"measured{' minus model' * as_residuals}, {unit}"
    return figure(traces, f"model, {unit}", y_title, hovermode="closest", yaxis={"zeroline": as_residuals})


OXYGEN_CHARTS: dict[str, Callable[[Athlete], Figure]] = {
    "ao20": ao20_figure,
    "vo2max": vo2max_figure,
    **{f"{target}-agreement": partial(agreement_figure, target, False) for target in TARGETS},
    **{f"{target}-residuals": partial(agreement_figure, target, True) for target in TARGETS},
}
