"""A person's own account, and their tokens."""

from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from athletes.access import athlete_names, get_athlete, visible_athletes, visible_tokens
from frontend.pages.base import PageRequest, confirm_page, page, posted, submit
from frontend.team_forms import AccountForm, TokenForm
from pulseline.teams import accounts, tokens
from pulseline.teams.access import browser_actor, require
from pulseline.teams.models import User
from pulseline.teams.services import may_create_teams


@never_cache
@login_required
def account_page(request: Any) -> HttpResponse:
    """Also for someone who is in no team."""
    request.actor, user = browser_actor(request), User.objects.get(pk=request.user.pk)
    form = AccountForm(*posted(request), instance=user)
    if submit(form, lambda values: User.objects.filter(pk=user.pk).update(**values)):
        messages.info(request, "Your account is saved.")
        return redirect("account")
    context = {
        "form": form,
        "has_two_factor": is_mfa_enabled(user),
        "may_create": may_create_teams(user),
        "may_delete": accounts.is_unused(user),
    }
    return render(request, "pages/account.html", context)


@never_cache
@login_required
def delete_account(request: Any) -> HttpResponse:
    require(accounts.is_unused(request.user))

    def act() -> str:
        accounts.delete_account(User.objects.get(pk=request.user.pk))
        logout(request)
        return reverse("account_login")

    text = "What you wrote in a team stays there, and its audit log keeps your address."
    return confirm_page(request, act, back=reverse("account"), title="Delete your account?", text=text)


@page
def tokens_page(request: PageRequest) -> HttpResponse:
    actor, now = request.actor, timezone.now()
    form = TokenForm(*posted(request), athletes=visible_athletes(actor))

    def create(values: dict[str, Any]) -> str:
        athlete_id = get_athlete(actor, values["athlete"].pk, write=True).pk if values["athlete"] else None
        expires_at = values["lifetime"] and now + values["lifetime"]
        return tokens.create_token(actor, name=values["name"], athlete_id=athlete_id, expires_at=expires_at)[1]

    if secret := submit(form, create):
        text = "Send it in the header “Authorization: Bearer …”. It is not shown again."
        context = {"title": "Your new token", "text": text, "secret": secret, "back": request.path}
        return render(request, "pages/secret.html", context)
    names = athlete_names(visible_athletes(actor))
    listed = [(token, names.get(token.athlete_id or 0)) for token in visible_tokens(actor)]
    return render(request, "pages/tokens.html", {"form": form, "tokens": listed, "now": now})


@page
@require_POST
def revoke_token(request: PageRequest, pk: int) -> HttpResponse:
    tokens.revoke_token(request.actor, get_object_or_404(visible_tokens(request.actor), pk=pk))
    return redirect("tokens")
