"""A member's notices and settings."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from coaching.models import Preferences
from coaching.notices import inbox
from frontend.coaching_forms import AthleteSettingsForm, CoachSettingsForm
from frontend.pages.base import PageRequest, page, posted, submit
from pulseline.teams.models import Role

NOTICES_PER_PAGE = 40


@page
def notices_page(request: PageRequest) -> HttpResponse:
    """Once it is shown, the page posts which notices were on it."""
    if request.method == "POST":
        inbox.mark_read(
            request.actor, [int(pk) for pk in re.findall("[0-9]{1,15}", request.POST.get("ids", ""))[:NOTICES_PER_PAGE]]
        )
        return HttpResponse(status=204)
    shown = Paginator(inbox.notices_of(request.actor), NOTICES_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "pages/notices.html", {"notices": shown, "unread_ids": [one.pk for one in shown if not one.is_read]}
    )


@page
def settings_page(request: PageRequest) -> HttpResponse:
    form_class = AthleteSettingsForm if request.actor.role == Role.ATHLETE else CoachSettingsForm
    form = form_class(*posted(request), instance=Preferences.of(request.actor.membership))
    if submit(form, lambda _: inbox.change_preferences(request.actor, form.changes())):
        messages.info(request, "Your settings are saved.")
        return redirect("settings")
    deliveries = [form[name] for name in Preferences.DELIVERIES if name in form.fields]
    return render(request, "pages/settings.html", {"form": form, "deliveries": deliveries})
