"""The demo's check-ins, races, planned rides, ratings and comments."""

from datetime import date, timedelta

import numpy as np

from athletes import services
from athletes.models import Athlete, Ride
from coaching import feedback
from coaching.models import CheckIn, PlannedRide, Race, Review
from coaching.simulator.recordings import WARM_UP_S, WORKOUTS
from coaching.simulator.seasons import WEEK, Story, season_mornings
from forecasting.methods.pacing import Interval, steady_interval
from forecasting.models import PacingPlan
from forecasting.pacing.plans import create_plan
from pulseline.teams.access import Actor
from pulseline.teams.models import Membership, Role

EFFORTS = {"recovery": 2, "endurance": 4, "tempo": 6, "intervals": 8}
# By the days left to the race
TAPER_LOADS = (0, 35, 0, 40, 55, 0, 60, 100, 45, 70, 0, 75)
UNREVIEWED_DAYS = 2


def add_diary(athlete: Athlete, story: Story, today: date, rng: np.random.Generator) -> None:
    CheckIn.objects.bulk_create(CheckIn(athlete=athlete, **morning) for morning in season_mornings(story, today, rng))
    course = PacingPlan.objects.filter(athlete=athlete).first()
    workout = create_plan(athlete, name="Simulated 5 × 4 min", intervals=_intervals(story.body.ftp_w))
    for days_ago in (9, 2, 0) if not story.silent_days else ():
        services.save(PlannedRide(athlete=athlete, date=today - timedelta(days=days_ago), plan=workout))
    if story.races_in_days:
        race_day = today + timedelta(days=story.races_in_days)
        services.save(Race(athlete=athlete, date=race_day, name="Simulated race", priority=Race.Priority.A))
        if story.races_in_days <= len(TAPER_LOADS) and not story.falls_ill:
            services.save(PlannedRide(athlete=athlete, date=race_day, plan=course))
            for days_left in range(1, story.races_in_days):
                day = race_day - timedelta(days=days_left)
                services.save(PlannedRide(athlete=athlete, date=day, manual_load=TAPER_LOADS[days_left]))
    _add_feedback(athlete, story, today)


def _intervals(ftp_w: float) -> list[Interval]:
    easy, hard, effort_s, rest_s = WORKOUTS["intervals"]
    easy_w, hard_w = round(easy * ftp_w), round(hard * ftp_w)
    efforts = Interval(repeats=5, duration_s=effort_s, power_w=hard_w, rest_s=rest_s, rest_w=easy_w)
    return [steady_interval(WARM_UP_S, easy_w), efforts, steady_interval(300, easy_w)]


def _add_feedback(athlete: Athlete, story: Story, today: date) -> None:
    rides = list(Ride.objects.filter(athlete=athlete)[:12])
    for ride in rides:
        days_ago = (today - ride.start_time.date()).days
        is_ill, (workout, _) = story.illness_on(days_ago) == 1, WEEK.get((days_ago - 1) % 7, WEEK[0])
        services.edit(ride, {"perceived_effort": EFFORTS[workout] + is_ill, "feel": Ride.Feel.NORMAL + (not is_ill)})
        if days_ago > UNREVIEWED_DAYS:
            services.save(Review(athlete=athlete, ride=ride))
    if len(rides) > 1 and story.gain_share and (owner := Membership.objects.filter(role=Role.OWNER).first()):
        as_athlete = Actor(owner, only_athlete_id=athlete.pk)
        feedback.add_comment(as_athlete, athlete, "The intervals feel easy now. Time for a new test?", rides[1])
