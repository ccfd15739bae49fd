"""The coaches' notes on an athlete."""

from django.db.models import QuerySet

from athletes import services
from athletes.models import Athlete
from coaching.models import Note
from pulseline.teams.access import Actor, require
from pulseline.teams.models import Role


def reads_notes(actor: Actor) -> bool:
    return actor.role != Role.ATHLETE


def notes_for(actor: Actor) -> QuerySet[Note]:
    return Note.objects.select_related("author") if reads_notes(actor) else Note.objects.none()


def add_note(actor: Actor, athlete: Athlete, text: str) -> Note:
    require(actor.coaches)
    services.save(note := Note(athlete=athlete, author=actor.membership.user, text=text))
    return note


def may_change_note(actor: Actor, note: Note) -> bool:
    return actor.is_owner or (actor.coaches and note.author_id == actor.membership.user_id)
