"""Comments, ratings and reviews."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from athletes.access import get_athlete, get_row
from athletes.models import Ride
from coaching import feedback
from frontend.coaching_forms import CommentForm, RatingForm, ReviewForm
from frontend.pages.base import PageRequest, confirm_page, form_page, page, posted, submit
from pulseline.teams.access import require

COMMENTS_PER_PAGE = 30


@page
def comments_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete, form = get_athlete(request.actor, pk, write=request.method == "POST"), CommentForm(*posted(request))
    if submit(form, lambda values: feedback.add_comment(request.actor, athlete, **values)):
        return redirect("comments", pk)
    shown = Paginator(feedback.comments().filter(athlete=athlete), COMMENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "pages/comments.html", {"athlete": athlete, "form": form, "comments": shown})


@page
def comment_on_ride(request: PageRequest, pk: int) -> HttpResponse:
    ride = _ride(request, pk)
    return form_page(
        request,
        CommentForm(*posted(request)),
        lambda values: feedback.add_comment(request.actor, ride.athlete, ride=ride, **values),
        back=reverse("ride", args=[pk], fragment="comments"),
        title="Comment on the ride",
        button="Send",
    )


@page
def delete_comment(request: PageRequest, pk: int) -> HttpResponse:
    comment = get_row(request.actor, feedback.comments(), pk, write=True)
    require(feedback.may_delete(request.actor, comment))
    back = (
        reverse("ride", args=[comment.ride_id]) if comment.ride_id else reverse("comments", args=[comment.athlete_id])
    )
    return confirm_page(
        request,
        lambda: feedback.delete_comment(request.actor, comment),
        back=back,
        title="Delete this comment?",
        text=comment.text,
    )


@page
def rate(request: PageRequest, pk: int) -> HttpResponse:
    ride = _ride(request, pk)

    def act(values: dict[str, Any]) -> None:
        feedback.rate(request.actor, ride, **values)
        messages.info(request, "Saved.")

    form = RatingForm(*posted(request), initial=vars(ride))
    return form_page(request, form, act, back=reverse("today", args=[ride.athlete_id]), title="How was the ride?")


@page
def review(request: PageRequest, pk: int) -> HttpResponse:
    """With any comment that has been typed, and on to the next ride."""
    ride = _ride(request, pk)
    require(request.actor.coaches)

    def act(values: dict[str, Any]) -> str:
        feedback.rate(request.actor, ride, **values)
        feedback.set_reviewed(request.actor, ride)
        if following := feedback.next_to_review(request.actor, ride.athlete):
            return reverse("ride", args=[following])
        messages.info(request, "Every ride of the last two weeks has been reviewed.")
        return reverse("roster")

    back = reverse("ride", args=[pk])
    return form_page(request, ReviewForm(*posted(request)), act, back=back, title="Review", button="Reviewed, next")


@page
@require_POST
def undo_review(request: PageRequest, pk: int) -> HttpResponse:
    feedback.set_reviewed(request.actor, _ride(request, pk), is_reviewed=False)
    return redirect("ride", pk)


def _ride(request: PageRequest, pk: int) -> Ride:
    return get_row(request.actor, Ride.objects.all(), pk, write=True)
