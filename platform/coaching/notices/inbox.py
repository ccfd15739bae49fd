"""A member's own notices and preferences."""

from collections.abc import Collection, Mapping

from django.db.models import Q, QuerySet

from athletes.access import visible_athletes
from coaching.models import Notice, Preferences
from pulseline.teams.access import Actor
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Role


def notices_of(actor: Actor) -> QuerySet[Notice]:
    """Without those about athletes whom they may no longer see."""
    own = Notice.objects.filter(Q(athlete=None) | Q(athlete__in=visible_athletes(actor)), membership=actor.membership)
    own = own.filter(kind=Notice.Kind.COMMENT) if actor.role == Role.ATHLETE else own
    return own.select_related("athlete", "comment__author")


def mark_read(actor: Actor, ids: Collection[int]) -> None:
    Notice.objects.filter(membership=actor.membership, pk__in=ids).update(is_read=True)


@team_transaction()
def change_preferences(actor: Actor, values: Mapping[str, object]) -> Preferences:
    preferences = Preferences.of(actor.membership)
    if values:
        vars(preferences).update(values)
        preferences.full_clean(exclude=["team"])
        preferences.save()
    return preferences
