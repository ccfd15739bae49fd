from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from pulseline.teams.models import Team
from pulseline.teams.scoping import current_team_id


@contextmanager
def team_transaction() -> Iterator[None]:
    """A team's writes take turns, as all of SQLite's do: a check made inside still holds at the commit.

    Keep it short, and compute outside it.
    """
    with transaction.atomic():
        Team.objects.select_for_update(no_key=True).filter(pk=current_team_id()).first()
        yield
