from datetime import date

import pytest
from django.apps import apps
from django_scopes import ScopeError

from athletes.models import Athlete, Weight
from pulseline.teams.scoping import TeamModel, all_teams, team_scope
from tests.support.teams import Person

TEAMLESS = {"Team", "User", "Heartbeat"}


@pytest.fixture
def foreign(owner):
    with Person.new_owner().scope():
        return Athlete.objects.create(name="Foreign")


def test_every_model_of_ours_belongs_to_a_team():
    ours = [model for model in apps.get_models() if not model.__module__.startswith(("django", "allauth"))]
    assert {model.__name__ for model in ours if not issubclass(model, TeamModel)} == TEAMLESS
    assert {model._base_manager.name for model in ours if issubclass(model, TeamModel)} == {"objects"}


@pytest.mark.parametrize(
    "attempt",
    [
        lambda team_id: list(Athlete.objects.all()),
        lambda team_id: Athlete.objects.filter(team_id=team_id).count(),
        lambda team_id: Athlete.objects.create(name="x", team_id=team_id),
        lambda team_id: Athlete.objects.bulk_create([Athlete(name="x", team_id=team_id)]),
        lambda team_id: Athlete.objects.bulk_update([Athlete(pk=1, name="x")], ["name"]),
        lambda team_id: list(Athlete.objects.raw("SELECT * FROM athletes_athlete")),
    ],
)
def test_nothing_works_without_a_scope(foreign, attempt):
    with pytest.raises(ScopeError):
        attempt(foreign.team_id)


def test_none_is_not_a_scope():
    with pytest.raises(ScopeError):
        team_scope(None)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda foreign: foreign.save(),
        lambda foreign: foreign.delete(),
        lambda foreign: Athlete.objects.create(name="x", team_id=foreign.team_id),
        lambda foreign: Athlete.objects.update(team_id=foreign.team_id),
        lambda foreign: Weight.objects.create(athlete=foreign, date=date(2025, 1, 1), weight_kg=70),
        lambda foreign: Weight.objects.bulk_create([Weight(athlete=foreign, date=date(2025, 1, 1), weight_kg=70)]),
        lambda foreign: list(Athlete.objects.raw("SELECT * FROM athletes_athlete")),
    ],
)
def test_a_scope_cannot_reach_into_another_team(owner, foreign, attempt):
    with owner.scope(), pytest.raises(ScopeError):
        attempt(foreign)


def test_a_foreign_key_does_not_lead_out_of_the_scope(owner, foreign):
    with owner.scope(), pytest.raises(Athlete.DoesNotExist):
        _ = Weight(athlete_id=foreign.pk).athlete


def test_a_team_scope_narrows_the_operators(owner, foreign):
    with all_teams():
        assert Athlete.objects.count() == 1
        with owner.scope():
            assert Athlete.objects.count() == 0
