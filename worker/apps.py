from importlib import import_module

from django.apps import AppConfig


class WorkerConfig(AppConfig):
    name = "worker"

    def ready(self) -> None:
        # Every process that changes data must map its events to jobs, and know the broker.
        import_module("worker.celery")
        import_module("worker.pipeline")
