import os
import sys

from django.core.management import execute_from_command_line


def prepare_environment() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pulseline.settings")
    # The work is spread over processes, whose thread pools would fight over the cores and do not survive a fork.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


def main() -> None:
    prepare_environment()
    # The embedded database holds health data, and the data folder may be one that others can open.
    os.umask(0o077)
    execute_from_command_line(sys.argv)
