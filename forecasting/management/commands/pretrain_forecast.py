from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from athletes.recordings.datasets import ride_histories
from athletes.recordings.samples import UnreadableError
from forecasting.methods.fitting import learnable_steps, pretrain
from forecasting.methods.network import POPULATION_WEIGHTS
from forecasting.methods.steps import HORIZONS_S
from forecasting.methods.training import PRETRAINING
from physiology.methods.networks import dump_weights, training_device


class Command(BaseCommand):
    help = "Train the population's heart-rate LSTM, on a GPU if there is one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("rides", type=Path, help="a folder with one Parquet file of rides per rider")
        parser.add_argument("--output", type=Path, default=POPULATION_WEIGHTS, help="a safetensors file")
        parser.add_argument("--steps", type=int, default=PRETRAINING.steps)

    def handle(self, *, rides: Path, output: Path, steps: int, **options: Any) -> None:
        try:
            histories = {name: learnable_steps(own) for name, own in ride_histories(rides).items()}
        except UnreadableError as error:
            raise CommandError(error) from error
        riders = {name: own for name, own in histories.items() if own}
        if len(riders) < 2:
            raise CommandError("Pretraining needs rides with heart rate from at least two riders.")
        network, seen = pretrain(riders, training_device(), replace(PRETRAINING, steps=steps))
        output.write_bytes(dump_weights(network))
        self.stdout.write("Mean absolute error on riders left out of a trial run:")
        for horizon_s, ours, baseline in zip(HORIZONS_S, seen.error_bpm(), seen.persistence_error_bpm(), strict=True):
            self.stdout.write(f"  {horizon_s:3} s: {ours:5.2f} bpm; persistence {baseline:5.2f} bpm")
