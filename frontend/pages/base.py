"""What every page shares: sign-in, the team's scope, and handling a form."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from athletes.access import own_athlete
from frontend import units
from pulseline.api.formats import dump_json
from pulseline.teams.access import SUSPENDED, Actor, browser_actor
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import may_create_teams


class PageRequest(HttpRequest):
    actor: Actor


def page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Runs in the scope of the user's team. A view without it cannot reach any team's rows."""

    @never_cache
    @login_required
    @wraps(view)
    def scoped(request: Any, **kwargs: Any) -> HttpResponse:
        request.actor = browser_actor(request)
        if request.actor is None:
            return render(request, "pages/no_team.html", {"may_create": may_create_teams(request.user)}, status=403)
        user = request.actor.membership.user
        with team_scope(request.actor.team_id), units.override(user.units), timezone.override(user.time_zone or None):
            if request.actor.membership.team.is_suspended and not (
                request.actor.is_athlete and hasattr(view, "outlasts_suspension")
            ):
                own = own_athlete(request.actor)
                return render(request, "pages/suspended.html", {"text": SUSPENDED, "own": own}, status=403)
            return view(request, **kwargs)

    return scoped


def outlasts_suspension(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Athletes can still take their data, have it erased, and leave."""
    vars(view)["outlasts_suspension"] = True
    return view


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """The first two arguments of a form: unbound unless the request is a POST."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def submit(form: forms.BaseForm, act: Callable[[dict[str, Any]], Any]) -> Any:
    """What `act` returns for a valid form. If the form or the service refuses: None, and the form shows why."""
    if not form.is_valid():
        return None
    try:
        return act(form.cleaned_data) or True
    except ValidationError as error:
        for name, messages in error.update_error_dict({}).items():
            form.add_error(name if name in form.fields else NON_FIELD_ERRORS, ValidationError(messages))
        return None


def form_page(
    request: HttpRequest, form: forms.BaseForm, act: Callable[[dict[str, Any]], Any], *, back: str, **context: Any
) -> HttpResponse:
    """After a success, goes to the address that `act` returns, or else back."""
    if outcome := submit(form, act):
        return redirect(outcome if isinstance(outcome, str) else back)
    return render(request, "pages/form.html", {"form": form, "back": back, "button": "Save", **context})


def confirm_page(request: HttpRequest, act: Callable[[], Any], *, back: str, **context: Any) -> HttpResponse:
    context = {"button": "Delete", "dangerous": True, **context}
    return form_page(request, forms.Form(*posted(request)), lambda _: act(), back=back, **context)


def json_response(data: object) -> HttpResponse:
    return HttpResponse(dump_json(data), content_type="application/json")
