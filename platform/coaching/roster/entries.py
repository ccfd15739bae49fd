"""The roster as one member sees it."""

from dataclasses import dataclass, replace
from datetime import date

from django.db.models import Q, QuerySet

from athletes.access import active_athletes
from athletes.models import Athlete
from coaching.models import Preferences
from coaching.roster.facts import Facts, RecentRide, gather
from coaching.roster.flags import Flag, Need
from coaching.roster.rules import flags_of
from coaching.roster.week import Week, week_of
from pulseline.teams.access import Actor
from pulseline.teams.models import Role


@dataclass(frozen=True)
class Entry:
    facts: Facts
    week: Week
    # Never empty; those that are open come first
    flags: list[Flag]

    @property
    def athlete(self) -> Athlete:
        return self.facts.athlete

    @property
    def need(self) -> Need:
        return self.flags[0].need

    @property
    def reason(self) -> str:
        return self.flags[0].reason

    @property
    def needs_attention(self) -> bool:
        return self.flags[0].is_open

    @property
    def foremost(self) -> list[Flag]:
        """All that ask for attention, or else the first."""
        return [flag for flag in self.flags if flag.need.asks_attention] or self.flags[:1]

    @property
    def is_quietened(self) -> bool:
        return bool(self.snoozed_until) or any(flag.is_acknowledged for flag in self.flags)

    @property
    def keys(self) -> list[str]:
        return [flag.key for flag in self.flags if flag.need.asks_attention]

    @property
    def snoozed_until(self) -> date | None:
        return _snoozed_until(self.facts)

    @property
    def unreviewed_ids(self) -> list[int]:
        return [ride.pk for ride in self.facts.rides if ride.review_id is None]

    @property
    def last_rated(self) -> RecentRide | None:
        return next((ride for ride in reversed(self.facts.rides) if ride.perceived_effort or ride.feel), None)


def roster(actor: Actor, athletes: QuerySet[Athlete] | None = None) -> list[Entry]:
    """Most urgent first."""
    entries = _entries(actor, active_athletes(actor) if athletes is None else athletes)
    return sorted(entries, key=lambda entry: (not entry.needs_attention, entry.need, entry.athlete.name.casefold()))


def entry_of(actor: Actor | None, athlete: Athlete) -> Entry:
    return _entries(actor, Athlete.objects.filter(pk=athlete.pk))[0]


def _entries(actor: Actor | None, athletes: QuerySet[Athlete]) -> list[Entry]:
    """For an athlete, or for nobody in particular: by the default rules, and without what is meant for the coaches."""
    if actor is None or actor.role == Role.ATHLETE:
        return [judge(replace(facts, acknowledgement=None, comments=[]), Preferences()) for facts in gather(athletes)]
    limits = Preferences.of(actor.membership)
    return [judge(facts, limits) for facts in gather(athletes)]


def matching(actor: Actor, search: str = "", group: str = "") -> QuerySet[Athlete]:
    """Compared here, since SQLite ignores the case of ASCII letters only."""
    athletes = active_athletes(actor).filter(Q(group=group) if group else Q())
    if not (words := search.casefold().split()):
        return athletes
    named = athletes.values_list("pk", "name", "group")
    return athletes.filter(pk__in=[pk for pk, *texts in named if all(w in " ".join(texts).casefold() for w in words)])


def judge(facts: Facts, limits: Preferences) -> Entry:
    week = week_of(facts, limits.silent_after_days)
    flags = flags_of(facts, week, limits)
    if known := facts.acknowledgement:
        is_snoozed, keys = _snoozed_until(facts) is not None, known.keys_on(facts.today)
        flags = [
            flag._replace(is_acknowledged=True)
            if flag.need.asks_attention and (flag.key in keys or (is_snoozed and not flag.need.is_reported))
            else flag
            for flag in flags
        ]
    return Entry(facts, week, sorted(flags, key=lambda flag: not flag.is_open))


def _snoozed_until(facts: Facts) -> date | None:
    until = facts.acknowledgement and facts.acknowledgement.snoozed_until
    return until if until and until >= facts.today else None
