from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from athletes.models import ModelledSport
from athletes.recordings.datasets import DatedRide, ride_histories
from athletes.recordings.samples import UnreadableError
from forecasting.methods.fitting import learnable_steps, personalise
from forecasting.methods.network import population_forecaster
from forecasting.methods.scoring import outcomes
from forecasting.methods.steps import HORIZONS_S
from physiology.methods.drift.evaluation import alert_rates, drift_scores
from physiology.methods.networks import training_device

MIN_RIDES = 20
LEARNT_SHARE = 0.7
SHOWN_HORIZONS_S = (120, 600)


class Command(BaseCommand):
    help = "Score a model beside its baseline, always on rides later than those it learnt from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", choices=["forecast", "drift"])
        parser.add_argument("rides", type=Path, help="a folder with one Parquet file of rides per rider")
        parser.add_argument(
            "--undated", nargs="+", default=[], metavar="RIDER", help="riders with made-up dates, left out of the pool"
        )

    def handle(self, *, model: str, rides: Path, undated: list[str], **options: Any) -> None:
        try:
            histories = ride_histories(rides)
        except UnreadableError as error:
            raise CommandError(error) from error
        if unknown := set(undated) - histories.keys():
            raise CommandError(f"The folder has no rider named {', '.join(sorted(unknown))}.")
        by_sport = {
            (name, sport): own
            for name, history in histories.items()
            for sport in ModelledSport.values
            if len(own := [ride for ride in history if ride.sport == sport]) >= MIN_RIDES
        }
        if model == "drift":
            self._score_drift(by_sport, undated)
            return
        for (name, sport), own in by_sport.items():
            for row in _forecast_rows(own):
                self._print(f"{name} {sport}", row)

    def _score_drift(self, histories: Mapping[tuple[str, str], Sequence[DatedRide]], undated: Sequence[str]) -> None:
        pooled = Counter[str]()
        for (name, sport), own in histories.items():
            if scores := drift_scores(own):
                self._print(f"{name} {sport}", scores.accuracy)
                self._print(f"{name} {sport}, alerts", alert_rates(scores.counts))
                pooled.update({} if name in undated else scores.counts)
        if pooled:
            self._print("pooled, alerts", alert_rates(pooled))

    def _print(self, subject: str, row: Mapping[str, float]) -> None:
        self.stdout.write(f"{subject}: {' '.join(f'{column}={round(value, 2)}' for column, value in row.items())}")


def _forecast_rows(rides: Sequence[DatedRide]) -> Iterator[dict[str, float]]:
    steps, population = learnable_steps(rides), population_forecaster()
    if len(steps) < MIN_RIDES:
        return
    learnt = int(len(steps) * LEARNT_SHARE)
    fit = personalise(population, steps[:learnt], training_device())
    served = fit.network if fit.beats_population else population
    own, planned = (outcomes(served, steps[learnt:], planned=planned) for planned in (False, True))
    columns = {
        "persistence_bpm": own.persistence_error_bpm(),
        "population_bpm": outcomes(population, steps[learnt:], planned=False).error_bpm(),
        "served_bpm": own.error_bpm(),
        "in_band": own.coverage(),
        "with_plan_bpm": planned.error_bpm(),
        "with_plan_persistence_bpm": planned.persistence_error_bpm(),
    }
    for horizon_s in SHOWN_HORIZONS_S:
        yield {"horizon_s": horizon_s} | {name: float(by[HORIZONS_S.index(horizon_s)]) for name, by in columns.items()}
