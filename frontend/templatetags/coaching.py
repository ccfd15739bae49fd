"""Filters for the roster and the navigation."""

from datetime import date

from django import template

from athletes.models import Ride
from coaching import feedback, notes
from coaching.notices.inbox import notices_of
from frontend.charts.miniatures import load_bars
from frontend.templatetags.pulseline import MISSING
from pulseline.teams.access import Actor
from pulseline.teams.scoping import team_scope

register = template.Library()
register.filter(feedback.may_delete)
register.filter(notes.may_change_note)
register.filter(load_bars)

# The address of each of an athlete's tabs, its label, and the pages that lie under it
SECTIONS = (
    ("today", "Today", ()),
    ("athlete", "Overview", ()),
    ("calendar", "Calendar", ("loads",)),
    ("training", "Training", ()),
    ("drift", "Drift", ("calculator", "live")),
    ("pacing", "Pacing", ("pacingplan",)),
    ("lab", "Lab", ("labtest", "labtest-add", "lactatetest")),
    ("comments", "Comments", ()),
    ("notes", "Notes", ()),
    ("uploads", "Uploads", ("upload",)),
    ("athlete-profile", "Profile", ()),
    ("athlete-data", "Access and data", ()),
)


@register.filter
def athlete_tabs(url_name: str, actor: Actor) -> list[tuple[str, str, bool]]:
    shown = (section for section in SECTIONS if section[0] != "notes" or notes.reads_notes(actor))
    return [(name, label, url_name in (name, *under)) for name, label, under in shown]


@register.filter
def unread_notices(actor: Actor) -> int:
    # Error pages are rendered after the view's scope has ended.
    with team_scope(actor.team_id):
        return notices_of(actor).filter(is_read=False).count()


@register.filter
def feel_label(feel: int | None) -> str:
    return Ride.Feel(feel).label.lower() if feel else ""


@register.filter
def days_from(day: date | None, today: date) -> str:
    if day is None:
        return MISSING
    days = (day - today).days
    named = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return named.get(days) or (f"in {days}\xa0days" if days > 0 else f"{-days}\xa0days ago")
