from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from athletes.recordings.datasets import history, rider_files
from athletes.recordings.samples import UnreadableError
from forecasting.methods.fitting import learnable_steps, pretrain
from forecasting.methods.network import POPULATION_WEIGHTS
from forecasting.methods.steps import HORIZONS_S, STEP_S, Steps
from forecasting.methods.training import PRETRAINING
from physiology.methods.networks import dump_weights, training_device


class Command(BaseCommand):
    help = "Train the population's heart-rate LSTM, on a GPU if there is one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "folders", type=Path, nargs="+", help="each with a Parquet file or a GoldenCheetah OpenData zip per rider"
        )
        parser.add_argument("--output", type=Path, default=POPULATION_WEIGHTS, help="a safetensors file")
        parser.add_argument("--steps", type=int, default=PRETRAINING.steps, help="more data can use more")
        parser.add_argument("--seed", type=int, default=PRETRAINING.seed)
        parser.add_argument(
            "--hours", type=float, default=10_000, help="shared out among the riders; 1,000 take 0.5 GB of memory"
        )

    def handle(self, *, folders: list[Path], output: Path, steps: int, seed: int, hours: float, **options: Any) -> None:
        if steps < 20 or seed < 0 or not output.parent.is_dir():
            raise CommandError("Give at least 20 steps, a seed of 0 or more, and an output in a folder that exists.")
        riders = self._riders(folders, hours)
        if len(riders) < 2:
            raise CommandError("Pretraining needs rides with heart rate from at least two riders.")
        rides = [ride for own in riders.values() for ride in own]
        read_h = sum(map(len, rides)) * STEP_S / 3600
        self.stdout.write(f"{len(riders)} riders, {len(rides)} rides, {read_h:.0f} hours with their pauses")
        network, seen = pretrain(riders, training_device(), replace(PRETRAINING, steps=steps, seed=seed))
        output.write_bytes(dump_weights(network))
        self.stdout.write("Mean absolute error in bpm on riders left out of a trial run, and persistence's:")
        errors_bpm = [figure for one in seen for figure in (one.error_bpm(), one.persistence_error_bpm())]
        for row in zip(HORIZONS_S, *errors_bpm, strict=True):
            self.stdout.write("  {:3} s: {:5.2f} and {:5.2f}; with a plan {:5.2f} and {:5.2f}".format(*row))

    def _riders(self, folders: list[Path], hours: float) -> dict[str, list[Steps]]:
        try:
            files = [file for folder in folders for file in rider_files(folder).values()]
        except UnreadableError as error:
            raise CommandError(error) from error
        riders = {}
        for file in tqdm(files, unit="rider", disable=None, leave=False):
            try:
                if rides := learnable_steps(history(file, 3600 * hours / len(files))):
                    riders[str(file)] = rides
                else:
                    self.stderr.write(f"{file.name} is left out: it has no ride or run with enough heart rate.")
            except UnreadableError as error:
                self.stderr.write(f"{file.name} is left out: {error}")
        return riders
