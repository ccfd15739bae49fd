"""Team scoping that fails closed: outside a scope, reading or writing a team's rows raises ScopeError.

django-scopes filters queries. This module is its only user, and closes what it leaves open: a scope of None, writes,
forward foreign keys and raw queries.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Self

from django.db import models
from django_scopes import ScopedManager, ScopeError, get_scope, scope, scopes_disabled


def team_scope(team_id: int) -> AbstractContextManager[None]:
    if not isinstance(team_id, int):
        raise ScopeError(f"A scope needs a team's id, not {team_id!r}.")
    return scope(team=team_id)


def all_teams() -> AbstractContextManager[None]:
    """For sign-in, the scheduler and the operator's tools only."""
    return scopes_disabled()


def current_team_id() -> int:
    if _sees_all_teams() or "team" not in get_scope():
        raise ScopeError("This needs one team's scope.")
    return get_scope()["team"]


def _sees_all_teams() -> bool:
    return not get_scope().get("_enabled", True)


class GuardedQuerySet(models.QuerySet):
    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        rows = list(objs)
        for row in rows:
            row.check_team()
        return super().bulk_create(rows, *args, **kwargs)

    def update(self, **values: Any) -> int:
        if values.keys() & {"team", "team_id"}:
            raise ScopeError("Rows do not move between teams.")
        return super().update(**values)

    def raw(self, *args: Any, **kwargs: Any) -> Any:
        if not _sees_all_teams():
            raise ScopeError("A raw query cannot be limited to a team.")
        return super().raw(*args, **kwargs)


class GuardedManager(models.Manager):
    _queryset_class = GuardedQuerySet

    # Without a scope, django-scopes lets these two through on a plain queryset.
    def bulk_create(self, *args: Any, **kwargs: Any) -> list[Any]:
        return self.all().bulk_create(*args, **kwargs)

    def bulk_update(self, *args: Any, **kwargs: Any) -> int:
        return self.all().bulk_update(*args, **kwargs)


class TeamModel(models.Model):
    team = models.ForeignKey("teams.Team", models.CASCADE, related_name="+")

    objects: ClassVar[models.Manager[Self]] = ScopedManager(_manager_class=GuardedManager, team="team_id")

    class Meta:
        abstract = True
        # Django follows foreign keys with the base manager.
        base_manager_name = "objects"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.check_team()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.check_team()
        return super().delete(*args, **kwargs)

    def check_team(self) -> None:
        """A new row joins the scope's team. No row is written from another team's scope, or points into one."""
        if self.team_id is None:
            self.team_id = current_team_id()
        elif not _sees_all_teams() and self.team_id != current_team_id():
            raise ScopeError(f"This {self._meta.verbose_name} belongs to another team.")
        for field in self._meta.fields:
            if isinstance(field.related_model, type) and issubclass(field.related_model, TeamModel):
                target = getattr(self, field.name)
                if target is not None and target.team_id != self.team_id:
                    raise ScopeError(f"This {self._meta.verbose_name}'s {field.name} belongs to another team.")


class OwnedRow(TeamModel):
    """A row that is found through what owns it. Given an index on the team, SQLite would read all the team's rows."""

    team = models.ForeignKey("teams.Team", models.CASCADE, related_name="+", db_index=False)

    class Meta(TeamModel.Meta):
        abstract = True
