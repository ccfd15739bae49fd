"""The roster's small drawings, and the navigation. Drawn here, since a template for each would slow a long roster."""

from datetime import date, timedelta

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from athletes.models import Ride
from coaching import feedback
from coaching.notices.inbox import notices_of
from coaching.roster.facts import DRIFT_DAYS, Facts
from coaching.roster.week import Week
from frontend.templatetags.pulseline import MISSING, amount, signed_bpm
from pulseline.teams.access import Actor
from pulseline.teams.scoping import team_scope

register = template.Library()
register.filter(feedback.may_delete)

SPARKLINE_REACH_BPM = 13
FULL_BAR_LOAD = 200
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
    ("uploads", "Uploads", ("upload",)),
    ("athlete-profile", "Profile", ()),
)


@register.filter
def athlete_tabs(url_name: str) -> list[tuple[str, str, bool]]:
    return [(name, label, url_name in (name, *under)) for name, label, under in SECTIONS]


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


@register.filter
def sparkline(facts: Facts) -> SafeString:
    """In units of days and bpm, with up as negative. A day in alert has a head, so that it shows without colour."""
    first, bars, alerts = facts.today - timedelta(days=DRIFT_DAYS), "", ""
    for day in facts.days:
        x, y = (day.date - first).days, -max(min(day.drift_bpm, SPARKLINE_REACH_BPM), -SPARKLINE_REACH_BPM)
        bars += f"M{x} 0V{y:.1f}"
        alerts += f"M{x} 0V{y:.1f}m-.8 0h1.6v-1.5h-1.6z" * bool(day.alert)
    return format_html(
        '<svg class="sparkline" viewBox="0 -15 30 30" preserveAspectRatio="none"'
        ' role="img" aria-label="Latest drift {0}">'
        '<path class="normal" d="M0 -{1}H30V{1}H0z"/><path class="bars" d="{2}"/><path class="alert" d="{3}"/></svg>',
        signed_bpm(facts.days[-1].drift_bpm),
        f"{(facts.days[-1].high_bpm - facts.days[-1].low_bpm) / 2:.1f}",
        bars,
        alerts,
    )


@register.filter
def load_bars(week: Week) -> SafeString:
    """A rest day is a flat line, and a day of which nothing is known an empty box."""
    full = max([FULL_BAR_LOAD, *filter(None, week.daily_loads)])
    days = [(1 + 8 * number, load) for number, load in enumerate(week.daily_loads)]
    return format_html(
        '<svg class="loads" viewBox="0 0 57 22" role="img" aria-label="Daily loads: {}">'
        '<path class="known" d="{}"/><path class="unknown" d="{}"/></svg>',
        ", ".join("unknown" if load is None else amount(load) for _, load in days),
        "".join(f"M{x} 22v-{1 + 21 * load / full:.0f}h6V22z" for x, load in days if load is not None),
        "".join(f"M{x + 0.5} 21.5v-11h5v11z" for x, load in days if load is None),
    )
