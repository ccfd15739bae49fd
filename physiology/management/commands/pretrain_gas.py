import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from athletes.recordings.datasets import lab_riders
from physiology.methods import ao20, evaluation, gas_exchange, wiener
from physiology.methods.networks import dump_weights, training_device


class Command(BaseCommand):
    help = "Fit the gas-exchange prior and the AO20 network, and score them with each rider left out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("labs", type=Path, help="a folder with one folder of lab tests (CSV) per rider")
        parser.add_argument("--output", type=Path, default=gas_exchange.PRIOR_FILE.parent, help="a folder")

    def handle(self, *, labs: Path, output: Path, **options: Any) -> None:
        device = training_device()
        try:
            riders = lab_riders(labs)
            errors_ml_min = evaluation.lab_errors_ml_min(riders, device)
        except ValueError as error:
            raise CommandError(error) from error
        tests = [list(own.values()) for own in riders.values()]
        prior = wiener.fit_prior(tests)
        network = ao20.pretrain(prior, [test for own in tests for test in own], device)
        report = json.dumps(errors_ml_min, indent=2) + "\n"
        output.mkdir(parents=True, exist_ok=True)
        (output / gas_exchange.PRIOR_FILE.name).write_bytes(gas_exchange.dump_prior(prior))
        (output / ao20.POPULATION_WEIGHTS.name).write_bytes(dump_weights(network))
        (output / gas_exchange.ERRORS_FILE.name).write_text(report)
        self.stdout.write(f"RMSE with each of {len(riders)} riders left out:\n{report}")
