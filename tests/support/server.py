"""`pulseline up` as a real process, with a data folder and, on PostgreSQL, a database of its own."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

from tests.support.teams import PASSWORD

COMMAND = os.environ.get("PULSELINE_COMMAND") or str(Path(sys.executable).with_name("pulseline"))


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Server:
    def __init__(self, folder, env):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.folder, self.env, self.url = folder, env, f"http://127.0.0.1:{self.port}"
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Connection"] = "close"
        self.process = None

    @property
    def output(self):
        return (self.folder / "log").read_text()

    @property
    def demo_password(self):
        return re.search(r"Password: (\S+)", self.output)[1]

    def start(self, *options):
        with (self.folder / "log").open("w") as log:
            command = [COMMAND, "up", "--port", str(self.port), *options]
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        wait_for(self._is_healthy)

    def _is_healthy(self):
        assert self.process.poll() is None, self.output
        with contextlib.suppress(requests.ConnectionError):
            return self.http.get(f"{self.url}/healthz").ok
        return False

    def signal_group(self, number=signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
        return self.process.wait(30)

    def run(self, *arguments, **env):
        return subprocess.run(
            [COMMAND, *arguments], env=self.env | env, cwd=self.folder, capture_output=True, text=True
        )

    def create_team(self, email="owner@example.com"):
        made = self.run("createteam", "Test team", "--owner", email, "--json", PULSELINE_OWNER_PASSWORD=PASSWORD)
        self.http.headers["Authorization"] = f"Bearer {json.loads(made.stdout)['token']}"

    def api(self, method, path, **options):
        reply = self.http.request(method, f"{self.url}/api/v1/{path}", **options)
        assert reply.ok, reply.text
        return reply.json()

    def settle(self):
        wait_for(lambda: not any(athlete["pending_jobs"] for athlete in self.api("GET", "athletes/")["results"]))


@contextlib.contextmanager
def fresh_server(folder):
    env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    env["PULSELINE_DATA"] = str(folder / "data")
    with contextlib.ExitStack() as cleanup:
        if url := env.get("DATABASE_URL"):
            name, admin = f"test_{uuid.uuid4().hex}", cleanup.enter_context(psycopg.connect(url, autocommit=True))
            admin.execute(f"CREATE DATABASE {name}")
            cleanup.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            env["DATABASE_URL"] = urlsplit(url)._replace(path=f"/{name}").geturl()
        server = Server(folder, env)
        cleanup.callback(lambda: server.process and server.signal_group())
        yield server
