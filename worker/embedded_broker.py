"""What kombu's SQLAlchemy transport needs in order to serve as a broker on one SQLite file."""

import multiprocessing
import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE

SCHEME = "sqla+sqlite:///"
POLLING_INTERVAL_S = 0.05
BUSY_TIMEOUT_S = 30


def is_used() -> bool:
    return settings.BROKER_URL.startswith(SCHEME)


def configure(app: Celery) -> None:
    if is_used():
        from kombu.transport.sqlalchemy import Transport

        # As an option it would be passed on to SQLAlchemy, which refuses it.
        Transport.polling_interval = POLLING_INTERVAL_S
        app.conf.broker_transport_options = {"creator": _connect}


def create_queues(app: Celery) -> None:
    """The transport creates its tables and queues on first use, and processes that start together would collide."""

    def declare() -> None:
        with app.connection_for_write() as connection:
            for queue in (DEFAULT_QUEUE, GPU_QUEUE):
                app.amqp.queues[queue].declare(channel=connection.default_channel)

    if is_used():
        # In a process of its own, because the transport keeps its SQLite connections, which must not cross a fork.
        process = multiprocessing.get_context("fork").Process(target=declare)
        process.start()
        process.join()


def prune() -> None:
    """The transport only hides the messages that it has delivered."""
    if is_used():
        with closing(_connect()) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")


def _connect() -> sqlite3.Connection:
    database = sqlite3.connect(settings.BROKER_URL.removeprefix(SCHEME), BUSY_TIMEOUT_S, check_same_thread=False)
    # A message lost in a power cut is sent again by the sweep, so commits need not wait for the disk.
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
    return database
