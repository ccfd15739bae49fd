from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.core.management import BaseCommand, CommandError, CommandParser

from athletes.models import Athlete, ModelledSport, Ride
from athletes.profiles import current_profile
from athletes.recordings.datasets import DatedRide, history, rider_files
from athletes.recordings.samples import UnreadableError
from forecasting.methods import published
from forecasting.methods.evaluation import Evaluation, TooFewRidesError, estimated_zones
from forecasting.methods.steps import HORIZONS_S
from forecasting.methods.zones import HeartZones
from forecasting.zones import heart_zones
from physiology.methods.ao20 import evaluation as ao20
from physiology.methods.ao20.published import EPOCHS
from physiology.methods.drift.evaluation import alert_rates, drift_scores
from physiology.methods.gas import evaluation as gas
from physiology.methods.networks import training_device
from pulseline.teams.scoping import all_teams

MIN_RIDES = 20
LEARNT_SHARE = 0.7


class Subject(NamedTuple):
    name: str
    sport: str
    rides: Sequence[DatedRide]
    zones: HeartZones | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.sport}"


class Command(BaseCommand):
    help = "Score a model beside its baseline and its publication, on data that it has not learnt from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", choices=["forecast", "drift", "gas", "ao20"])
        parser.add_argument(
            "folder",
            type=Path,
            nargs="?",
            help="for each rider a Parquet file or OpenData zip, or a folder of lab tests",
        )
        parser.add_argument("--athlete", type=int, metavar="ID", help="a stored athlete instead of a folder")
        parser.add_argument("--riders", nargs="+", default=[], metavar="RIDER", help="only these of the folder")
        drift, forecast = parser.add_argument_group("drift"), parser.add_argument_group("forecast")
        drift.add_argument(
            "--undated", nargs="+", default=[], metavar="RIDER", help="riders with made-up dates, left out of the pool"
        )
        forecast.add_argument("--later", type=int, metavar="N", help="score the last N rides instead of the last 30%%")
        forecast.add_argument("--horizons", type=int, nargs="+", choices=HORIZONS_S, default=[120, 600], metavar="S")
        forecast.add_argument(
            "--paper", choices=[*published.SIZES, "none"], help="its network: full on a GPU and else small by default"
        )
        lab = parser.add_argument_group("ao20")
        lab.add_argument("--search", type=int, default=0, metavar="N", help="try N settings of the paper's network")
        lab.add_argument("--epochs", type=int, default=EPOCHS, help="of the paper's network, at most")

    def handle(self, *, model: str, folder: Path | None, athlete: int | None, **options: Any) -> None:
        if model in ("gas", "ao20"):
            if folder is None or athlete is not None or options["riders"]:
                raise CommandError("Give a whole folder of lab tests. An athlete's own errors are on their Lab page.")
            try:
                for row in _lab_rows(model, gas.read_riders(folder), options["search"], options["epochs"]):
                    self._print(*row)
            except ValueError as error:
                raise CommandError(error) from error
            return
        if (folder is None) == (athlete is None):
            raise CommandError("Give either a folder of rides or --athlete.")
        try:
            every = _in_folder(folder, options["riders"], options["undated"]) if folder else _stored(athlete)
            subjects = [subject for subject in every if len(subject.rides) >= MIN_RIDES]
        except UnreadableError as error:
            raise CommandError(error) from error
        if not subjects:
            raise CommandError(f"Scoring needs {MIN_RIDES} rides or runs of one athlete.")
        if model == "drift":
            self._score_drift(subjects, options["undated"])
        else:
            self._score_forecast(subjects, options["later"], options["horizons"], options["paper"])

    def _score_drift(self, subjects: Sequence[Subject], undated: Sequence[str]) -> None:
        pooled = Counter[str]()
        for subject in subjects:
            if scores := drift_scores(subject.rides):
                self._print(str(subject), scores.accuracy)
                self._print(f"{subject}, alerts", alert_rates(scores.counts))
                pooled.update({} if subject.name in undated else scores.counts)
        if pooled:
            self._print("pooled, alerts", alert_rates(pooled))

    def _score_forecast(
        self, subjects: Sequence[Subject], later: int | None, horizons_s: Sequence[int], paper: str | None
    ) -> None:
        device = training_device()
        if size := published.SIZES.get(paper or ("full" if device.type == "cuda" else "small")):
            self.stdout.write(
                f"The paper's network has {size.layers} layers of {size.units} here (published: 5 of 1000), "
                f"and an example every {size.every_s} s."
            )
        for subject in subjects:
            count = max(len(subject.rides) - later, 0) if later else int(len(subject.rides) * LEARNT_SHARE)
            learnt, scored = subject.rides[:count], subject.rides[count:]
            try:
                if (zones := subject.zones or estimated_zones(learnt)) is None:
                    raise TooFewRidesError("needs an earlier ride with 20 minutes of heart rate")
                evaluation = Evaluation(learnt, scored, zones, device)
            except TooFewRidesError as error:
                self.stderr.write(f"{subject} {error}.")
                continue
            bounds = ",".join(f"{bpm:g}" for bpm in zones.bounds_bpm)
            self.stdout.write(f"{subject}: learnt={count} scored={len(evaluation.later)} zones_bpm={bounds}")
            for scores in (evaluation.own_scores(horizons_s), size and evaluation.published_scores(horizons_s, size)):
                for score in scores or ():
                    self._print(f"  {score.horizon_s} s, {score.forecast}", score.figures)

    def _print(self, subject: str, row: Mapping[str, float]) -> None:
        figures = (f"{column}={round(value, 3 if column == 'r2' else 2)}" for column, value in row.items())
        self.stdout.write(f"{subject}: {' '.join(figures)}")


def _lab_rows(model: str, riders: gas.Riders, search: int, epochs: int) -> Iterator[gas.Row]:
    if model == "gas":
        yield from gas.published_rows(riders)
        yield from (
            (f"rider left out, {name}", row) for name, row in gas.left_out_rows(riders, gas.without_each(riders))
        )
    else:
        yield from ao20.search_rows(riders, search, training_device(), epochs)
        yield from ao20.published_rows(riders, training_device(), epochs)
        yield from ao20.served_rows(riders, gas.without_each(riders))


def _in_folder(folder: Path, only: Sequence[str], undated: Sequence[str]) -> Iterator[Subject]:
    files = rider_files(folder)
    if unknown := {*only, *undated} - files.keys():
        raise CommandError(f"The folder has no rider named {', '.join(sorted(unknown))}.")
    for name in only or files:
        try:
            rides = history(files[name])
        except UnreadableError as error:
            raise CommandError(f"{files[name].name}: {error}") from error
        yield from (Subject(name, sport, [r for r in rides if r.sport == sport]) for sport in ModelledSport.values)


def _stored(athlete_id: int | None) -> Iterator[Subject]:
    with all_teams():
        if (athlete := Athlete.objects.filter(pk=athlete_id or 0).first()) is None:
            raise CommandError(f"There is no athlete with the id {athlete_id}.")
        for sport in ModelledSport.values:
            rows = Ride.objects.filter(athlete=athlete, sport=sport, mean_hr_bpm__isnull=False).order_by("start_time")
            rides = [
                DatedRide(np.datetime64(int(row.start_time.timestamp()), "s"), sport, row.samples()) for row in rows
            ]
            yield Subject(athlete.name, sport, rides, heart_zones(current_profile(athlete, sport)))
