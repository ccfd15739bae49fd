import fcntl

from django.conf import settings
from django.core.management import call_command


def prepare_database() -> None:
    """Migrate. The lock lets `createteam` run while `up` is starting for the first time."""
    with (settings.DATA_FOLDER / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
