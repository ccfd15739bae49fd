import json
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from physiology.methods import oxygen_files
from physiology.methods.ao20 import evaluation, published, served
from physiology.methods.gas.evaluation import left_out_rows, read_riders, without_each
from physiology.methods.gas.families import fit_priors
from physiology.methods.gas.personal import GasModel
from physiology.methods.networks import dump_weights, training_device


class Command(BaseCommand):
    help = "Fit the population's oxygen models and the AO20 paper's network, and score them with each rider left out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("labs", type=Path, help="a folder with one folder of lab tests (CSV) per rider")
        parser.add_argument("--output", type=Path, default=oxygen_files.FOLDER, help="a folder")
        parser.add_argument("--epochs", type=int, default=published.EPOCHS, help="of the paper's network, at most")

    def handle(self, *, labs: Path, output: Path, epochs: int, **options: Any) -> None:
        try:
            riders = read_riders(labs)
            learnt, checked = published.random_split(evaluation.all_windows(riders), (0.8, 0.2))
            folds = without_each(riders)
        except ValueError as error:
            raise CommandError(error) from error
        tests = [list(own.values()) for own in riders.values()]
        priors, rows = fit_priors(tests), [*left_out_rows(riders, folds), *evaluation.served_rows(riders, folds)]
        errors = {name: {column: round(value, 1) for column, value in row.items()} for name, row in rows}
        figures = {"correction": served.fit_correction(GasModel(priors), tests).round(5).tolist(), "errors": errors}
        output.mkdir(parents=True, exist_ok=True)
        for file, content in {
            oxygen_files.PRIORS_FILE: oxygen_files.dump_priors(priors),
            oxygen_files.NETWORK_FILE: dump_weights(published.train(learnt, checked, training_device(), epochs=epochs)),
            oxygen_files.FIGURES_FILE: json.dumps(figures, indent=2).encode() + b"\n",
        }.items():
            (output / file.name).write_bytes(content)
        self.stdout.write(f"Learnt from {len(riders)} riders. Their errors are in {oxygen_files.FIGURES_FILE.name}.")
