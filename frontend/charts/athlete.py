"""Figures across an athlete's history."""

from collections.abc import Callable
from functools import partial

from athletes.models import Athlete, ModelledSport
from frontend.charts.forecast import errors_figure
from frontend.charts.oxygen import OXYGEN_CHARTS
from frontend.charts.parts import Figure

ATHLETE_CHARTS: dict[str, Callable[[Athlete], Figure]] = {
    **{f"{sport}-forecast": partial(errors_figure, sport) for sport in ModelledSport.values},
    **OXYGEN_CHARTS,
}
