"""Comments, and the review of rides."""

from django.db.models import QuerySet

from athletes import services
from athletes.models import Athlete, Ride
from coaching.models import Comment, Review
from coaching.notices.making import tell_of_comment
from coaching.roster.entries import roster
from coaching.roster.facts import recent_rides
from pulseline.teams.access import Actor, require
from pulseline.teams.locking import team_transaction
from pulseline.teams.models import Role


def comments() -> QuerySet[Comment]:
    return Comment.objects.select_related("author", "athlete")


@team_transaction()
def add_comment(actor: Actor, athlete: Athlete, text: str, ride: Ride | None = None) -> Comment:
    """A coach's comment answers what the athlete wrote in the same place."""
    from_athlete, author = actor.role == Role.ATHLETE, actor.membership.user if actor.is_the_member else None
    if ride:
        services.reload(ride)
    comment = Comment(
        athlete=athlete, ride=ride, text=text, author=author, from_athlete=from_athlete, is_waiting=from_athlete
    )
    services.save(comment)
    if not from_athlete:
        _settle(athlete, ride)
    tell_of_comment(comment)
    return comment


def may_delete(actor: Actor, comment: Comment) -> bool:
    if actor.role == Role.ATHLETE:
        return comment.from_athlete
    return actor.is_owner or (actor.writes and comment.author_id == actor.membership.user_id)


def delete_comment(actor: Actor, comment: Comment) -> None:
    require(may_delete(actor, comment))
    services.delete(comment)


@team_transaction()
def rate(actor: Actor, ride: Ride, text: str = "", **ratings: int | None) -> None:
    """Whatever is given of a comment, the perceived effort and the feel."""
    if changed := {name: value for name, value in ratings.items() if value and value != getattr(ride, name)}:
        services.edit(ride, changed)
    if text:
        add_comment(actor, ride.athlete, text, ride)


@team_transaction()
def set_reviewed(actor: Actor, ride: Ride, is_reviewed: bool = True) -> None:
    require(actor.coaches)
    services.reload(ride)
    review = Review.objects.filter(ride=ride).first()
    if is_reviewed:
        _settle(ride.athlete, ride)
        if not review:
            services.save(Review(athlete=ride.athlete, ride=ride, reviewer=actor.membership.user))
    elif review:
        services.delete(review)


def next_to_review(actor: Actor, athlete: Athlete) -> int | None:
    """This athlete's oldest, and then those of the others in the roster's order."""
    if own := recent_rides([athlete.pk]).filter(review=None).values_list("pk", flat=True).first():
        return own
    return next((pk for entry in roster(actor) for pk in entry.unreviewed_ids), None)


def _settle(athlete: Athlete, ride: Ride | None) -> None:
    Comment.objects.filter(athlete=athlete, ride=ride, is_waiting=True).update(is_waiting=False)
