import errno
import shlex
import shutil
import socket
import sys
import time
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from coaching.demo import DEMO_EMAIL, ensure_demo
from pulseline.data_folder import remember_address
from pulseline.database import prepare_database
from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE
from pulseline.jobs.models import Heartbeat
from pulseline.teams.accounts import absolute_url
from worker import processes
from worker.supervisor import supervise

# How long the processes of a killed run may take to let go of the port
PORT_WAIT_S = 2
EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, then run the web server, both workers and the scheduler until interrupted."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--demo", action="store_true", help="add a team of simulated athletes, once")

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        listener = _listen(host, port)
        name = "localhost" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        remember_address(settings.DATA_FOLDER, f"http://{name}:{listener.getsockname()[1]}")
        prepare_database()
        Heartbeat.objects.all().delete()
        lines = [f"Pulseline is running at {absolute_url('/')}", f"Data folder: {settings.DATA_FOLDER}"]
        if host in EVERY_INTERFACE and not settings.PUBLIC_URL:
            lines.append("To reach it under another name or address, set PULSELINE_URL to that address.")
        if demo:
            password = ensure_demo() or "(the one that you changed it to)"
            lines += ["", "Sign in to the simulated demo team:", f"  Email:    {DEMO_EMAIL}", f"  Password: {password}"]
        lines += ["", "Create a real team:", f'  {_command_name()} createteam "My team" --owner you@example.com']
        processes.preload()
        self.stdout.write("\n".join([*lines, "", "Stop with Ctrl-C."]))
        self.stdout.flush()
        supervise(
            {
                "web server": partial(processes.serve_web, listener),
                "default worker": partial(processes.work, DEFAULT_QUEUE),
                "gpu worker": partial(processes.work, GPU_QUEUE),
                "scheduler": processes.schedule,
            }
        )
        self.stdout.write("Stopped.")


def _command_name() -> str:
    """As it was typed, since a virtual environment's commands are often not on PATH."""
    return "pulseline" if shutil.which("pulseline") == sys.argv[0] else shlex.quote(sys.argv[0])


def _listen(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + PORT_WAIT_S
    while True:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error
            if time.monotonic() > deadline:
                raise CommandError(
                    f"Port {port} is taken by another program, perhaps another Pulseline. Stop that program, "
                    f"or choose another port: pulseline up --port {port + 1} (or make run PORT={port + 1})"
                ) from error
            time.sleep(0.1)
