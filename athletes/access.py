"""Which athletes an actor may see. Whatever is outside that is a 404, as if it did not exist."""

from typing import TypeVar

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from athletes.models import Assignment, Athlete, AthleteRow
from pulseline.jobs.models import Job
from pulseline.teams.access import Actor, require
from pulseline.teams.models import Role, Token

Row = TypeVar("Row", bound=AthleteRow)


def visible_athletes(actor: Actor) -> QuerySet[Athlete]:
    athletes = Athlete.objects.all()
    if actor.membership.role != Role.OWNER:
        athletes = athletes.filter(pk__in=Assignment.objects.filter(membership=actor.membership).values("athlete"))
    return athletes if actor.only_athlete_id is None else athletes.filter(pk=actor.only_athlete_id)


def active_athletes(actor: Actor) -> QuerySet[Athlete]:
    return visible_athletes(actor).filter(archived=False)


def own_athlete(actor: Actor) -> Athlete | None:
    return visible_athletes(actor).first() if actor.is_athlete else None


def athlete_names(athletes: QuerySet[Athlete]) -> dict[int, str]:
    return dict(athletes.values_list("pk", "name"))


def visible_tokens(actor: Actor) -> QuerySet[Token]:
    """One's own. An owner also has the whole team's, and an athlete those that act as them."""
    require(actor.is_the_member)
    tokens = Token.objects.select_related("membership__user").order_by("-pk")
    as_them = Q(athlete_id__in=visible_athletes(actor).values("pk")) if actor.is_athlete else Q()
    return tokens if actor.is_owner else tokens.filter(Q(membership=actor.membership) | as_them)


def get_athlete(actor: Actor, pk: int, *, write: bool = False) -> Athlete:
    athlete = get_object_or_404(visible_athletes(actor), pk=pk)
    require(actor.writes or not write)
    return athlete


def get_row(actor: Actor, rows: QuerySet[Row], pk: int, *, write: bool = False) -> Row:
    row = get_object_or_404(rows, pk=pk)
    row.athlete = get_athlete(actor, row.athlete_id, write=write)
    return row


def get_job(actor: Actor, pk: int, *, write: bool = False) -> Job:
    job = get_object_or_404(Job, pk=pk)
    get_athlete(actor, job.athlete_id, write=write)
    return job
