"""The four kinds of process that make up a running Pulseline. Each runs until it is told to stop."""

import gc
import os
import socket
import warnings
from typing import Any

import torch
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from django.utils.module_loading import import_string
from gunicorn.app.base import BaseApplication

from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE, KINDS
from worker import embedded_broker
from worker.celery import app

WEB_THREADS = 4


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.options: dict[str, Any] = {
            "bind": f"fd://{listener.fileno()}",
            "workers": settings.WEB_PROCESSES,
            "threads": WEB_THREADS,
            "preload_app": True,
            "graceful_timeout": 3,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()


def preload() -> None:
    """Import everything once, so that forked processes share it. Nothing here may start CUDA or a thread pool."""
    torch.set_num_threads(1)
    get_resolver().check()
    for kind in KINDS.values():
        import_string(kind.handler)
    app.loader.import_default_modules()
    connections.close_all()
    embedded_broker.create_queues(app)
    gc.freeze()


def serve_web(listener: socket.socket) -> None:
    WebServer(listener).run()


def work(queue: str) -> None:
    # Celery warns root because of pickle, and only JSON is accepted.
    warnings.simplefilter("ignore", SecurityWarning)
    # Celery writes its own notices about Ctrl-C straight to this descriptor; logs go to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if queue == GPU_QUEUE:
        torch.set_num_threads(settings.TRAINING_THREADS)
    # CUDA does not survive a fork, so the gpu worker trains in its own process.
    pool, processes = ("prefork", settings.WORKER_PROCESSES) if queue == DEFAULT_QUEUE else ("solo", 1)
    worker = app.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue],
        pool_cls=pool,
        concurrency=processes,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()


def schedule() -> None:
    app.Beat(quiet=True).run()
