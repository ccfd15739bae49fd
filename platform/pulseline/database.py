import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection


def drop_journal() -> None:
    """SQLite's journal holds earlier states of the pages, and so what has just been erased."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def prepare_database() -> None:
    """Migrate. The lock lets `createteam` run while `up` is starting for the first time."""
    with (settings.DATA_FOLDER / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
