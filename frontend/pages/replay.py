"""A finished ride, replayed with the forecast."""

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render

from athletes.access import get_row
from athletes.models import ModelledSport, Ride
from forecasting.methods.steps import HORIZONS_S
from forecasting.services import latest_model
from frontend.charts.forecast import REPLAY_CHARTS, Replay
from frontend.pages.base import PageRequest, json_response, page

SHOWN_HORIZONS_S = (30, 120, 300, 600)


class ReplayForm(forms.Form):
    horizon_s = forms.TypedChoiceField(coerce=int, choices=[(horizon_s, "") for horizon_s in HORIZONS_S])
    planned = forms.BooleanField(required=False)
    minute = forms.IntegerField(min_value=0)


@page
def replay_page(request: PageRequest, pk: int) -> HttpResponse:
    ride = _ride(request, pk)
    replay, model = _replay(request, ride), latest_model(ride.athlete, ride.sport)
    context = {"ride": ride, "athlete": ride.athlete, "replay": replay, "horizons_s": SHOWN_HORIZONS_S, "model": model}
    if model:
        names = ("personal" if model.in_use else "population", "persistence")
        names = ("planned", "planned_persistence") if replay.planned else names
        context["errors_bpm"] = [model.details[name][HORIZONS_S.index(replay.horizon_s)] for name in names]
    return render(request, "pages/replay.html", context | {"minutes": ride.timer_s // 60})


@page
def chart(request: PageRequest, pk: int, name: str) -> HttpResponse:
    ride = _ride(request, pk)
    if name not in REPLAY_CHARTS:
        raise Http404
    return json_response(REPLAY_CHARTS[name](ride, _replay(request, ride)))


def _ride(request: PageRequest, pk: int) -> Ride:
    return get_row(request.actor, Ride.objects.filter(sport__in=ModelledSport.values, mean_hr_bpm__isnull=False), pk)


def _replay(request: PageRequest, ride: Ride) -> Replay:
    """A choice that is missing or wrong keeps its default."""
    (form := ReplayForm(request.GET)).is_valid()
    replay = Replay(minute=ride.timer_s // 120)._replace(**form.cleaned_data)
    return replay._replace(planned=replay.planned and bool(ride.mean_power_w))
