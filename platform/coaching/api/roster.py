"""The roster, acknowledgements and the race board."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import AthleteView, ComputedList, QuickReading
from coaching.planning.outlook import race_board, upcoming_races
from coaching.roster.acknowledging import acknowledge, reopen
from coaching.roster.entries import entry_of, matching, roster
from coaching.roster.week import Sync
from pulseline.api.formats import JsonRenderer

UNLESS_MISSING = "Null while rides are missing"


def figure(source: str, help_text: str | None = None) -> serializers.FloatField:
    return serializers.FloatField(source=source, allow_null=True, help_text=help_text)


def day(source: str) -> serializers.DateField:
    return serializers.DateField(source=source, allow_null=True, default=None)


class FlagSerializer(QuickReading):
    key = serializers.CharField(help_text="Names it in an acknowledgement")
    status = serializers.CharField(source="need.slug")
    title = serializers.CharField(source="need.label")
    reason = serializers.CharField()
    ride_id = serializers.IntegerField(allow_null=True)
    asks_attention = serializers.BooleanField(source="need.asks_attention")
    is_acknowledged = serializers.BooleanField()


class EntrySerializer(QuickReading):
    athlete_id = serializers.IntegerField(source="athlete.pk")
    name = serializers.CharField(source="athlete.name")
    group = serializers.CharField(source="athlete.group")
    needs_attention = serializers.BooleanField()
    reasons = FlagSerializer(source="flags", many=True)
    snoozed_until = serializers.DateField(allow_null=True)
    note = serializers.CharField(source="facts.acknowledgement.note", allow_null=True)
    sync = serializers.ChoiceField(Sync.values, source="week.sync")
    last_ride_date = day("facts.last_ride")
    week_until = serializers.DateField(source="week.until", help_text="The last of the seven days")
    daily_loads = serializers.ListField(
        source="week.daily_loads",
        child=serializers.FloatField(allow_null=True),
        help_text="Null where a ride has no load, or may not have arrived",
    )
    week_s = serializers.IntegerField(source="week.timer_s", allow_null=True, help_text=UNLESS_MISSING)
    week_load = figure("week.load", UNLESS_MISSING)
    target_load = figure("week.target_load", "The planned load, or else the mean of the four weeks before")
    target_is_planned = serializers.BooleanField(source="week.target_is_planned")
    fitness = figure("week.fitness", UNLESS_MISSING)
    form = figure("week.form", UNLESS_MISSING)
    ramp = figure("week.ramp", UNLESS_MISSING)
    perceived_effort = serializers.IntegerField(source="last_rated.perceived_effort", allow_null=True)
    feel = serializers.IntegerField(source="last_rated.feel", allow_null=True)
    next_race = serializers.CharField(source="facts.race.name", allow_null=True)
    next_race_date = day("facts.race.date")
    unreviewed_ride_ids = serializers.ListField(source="unreviewed_ids", child=serializers.IntegerField())


class RosterQuestion(serializers.Serializer):
    search = serializers.CharField(required=False, allow_blank=True, help_text="Words in the name or the group")
    group = serializers.CharField(required=False, allow_blank=True)


class Board(ComputedList):
    renderer_classes = [JsonRenderer]

    def authorise(self) -> None:
        """Each member gets their own athletes."""


class Roster(Board):
    serializer_class = EntrySerializer

    @extend_schema(parameters=[RosterQuestion], responses=EntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Most urgent first, by your own rules."""
        entries = roster(self.actor, matching(self.actor, **self.valid_query(RosterQuestion)))
        return self.whole_list(list(EntrySerializer(entries, many=True).data))


class AcknowledgementSerializer(serializers.Serializer):
    keys = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=50, help_text="By default all"
    )
    snoozed_until = serializers.DateField(required=False, help_text="Until then, new reasons stay quiet too")
    note = serializers.CharField(required=False, allow_blank=True, max_length=200)


class Acknowledging(AthleteView):
    serializer_class = EntrySerializer

    @extend_schema(request=AcknowledgementSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """These reasons ask for no attention for a week, or until the snooze ends."""
        acknowledge(self.actor, self.athlete, **self.valid_body(AcknowledgementSerializer))
        return Response(EntrySerializer(entry_of(self.actor, self.athlete)).data)

    def delete(self, request: Request, pk: int) -> Response:
        reopen(self.actor, self.athlete)
        return Response(status=204)


class StartSerializer(QuickReading):
    race_id = serializers.IntegerField(source="race.pk")
    date = serializers.DateField(source="race.date")
    name = serializers.CharField(source="race.name")
    priority = serializers.CharField(source="race.priority")
    athlete_id = serializers.IntegerField(source="race.athlete_id")
    days_left = serializers.IntegerField()
    planned_days = serializers.IntegerField(help_text="How many of those rest on a plan, and not on the usual load")
    projected_form = figure("projected.form", UNLESS_MISSING)
    projected_fitness = figure("projected.fitness", UNLESS_MISSING)
    plan_id = serializers.IntegerField(allow_null=True, help_text="The one on race day")
    reasons = FlagSerializer(source="entry.flags", many=True)


class RaceBoard(Board):
    serializer_class = StartSerializer

    @extend_schema(responses=StartSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The races of the next three weeks, soonest first."""
        return self.whole_list(
            list(StartSerializer(race_board(self.actor, upcoming_races(self.actor)), many=True).data)
        )
