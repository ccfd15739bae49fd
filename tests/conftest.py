import os
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models.signals import post_migrate
from django.test import Client
from django.utils import timezone
from hypothesis import settings as hypothesis_settings

from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE
from pulseline.teams.models import User
from tests.support.server import fresh_server
from tests.support.teams import PASSWORD, Person, take_messages

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_itemcollected(item):
    if {"db", "transactional_db", "server"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
        item.add_marker("service")


@pytest.fixture(scope="session", autouse=True)
def quick_emptying():
    """The tables are emptied after each test. TRUNCATE, and making the unused permissions anew, take 0.3 s of that."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    connection.ops.sql_flush = lambda style, tables, **_: [f'DELETE FROM "{table}"' for table in tables]


@pytest.fixture
def media(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


@pytest.fixture
def owner(transactional_db, media):
    cache.clear()
    for queue in (DEFAULT_QUEUE, GPU_QUEUE):
        take_messages(queue)
    return Person.new_owner()


@pytest.fixture
def api(owner):
    return owner.api


@pytest.fixture
def athlete(api):
    return api.add_athlete()


@pytest.fixture
def operator(owner):
    client = Client()
    client.force_login(User.objects.create_superuser("operator@example.com", PASSWORD))
    return client


@pytest.fixture
def server(tmp_path):
    with fresh_server(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("PULSELINE_SHARED", "../shared")) / "data"
    if not folder.is_dir():
        pytest.skip("The public recordings are not here; PULSELINE_SHARED names their folder.")
    return folder


@pytest.fixture
def travel(monkeypatch):
    """Moves the clock on by this much."""

    def move(**span):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**span))

    return move
