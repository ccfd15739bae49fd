"""A member's notices and settings."""

from django import forms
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


class ReadingForm(forms.Form):
    last_id = forms.IntegerField()


@page
def notices_page(request: PageRequest) -> HttpResponse:
    if submit(ReadingForm(*posted(request)), lambda values: inbox.mark_read(request.actor, **values)):
        return HttpResponse(status=204)
    shown = Paginator(inbox.notices_of(request.actor), NOTICES_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "pages/notices.html", {"notices": shown, "has_unread": any(not one.is_read for one in shown)}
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
