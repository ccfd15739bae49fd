"""The demo team: simulated athletes whose files go through the real import."""

import io
import zipfile

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from athletes import services
from athletes.lab_tests import create_lab_test
from athletes.models import Athlete, LabTest, LactateTest, Upload
from athletes.uploads import create_upload
from coaching.demo_diary import add_diary
from coaching.models import CheckIn
from coaching.simulator.recordings import lactate_steps
from coaching.simulator.seasons import STORIES, season_lab_tests, season_rides
from forecasting.models import PacingPlan
from forecasting.pacing.plans import create_plan
from pulseline.jobs.queue import enqueue_once
from pulseline.jobs.running import JobError, Lease
from pulseline.teams.models import Team, User
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import create_team

SIMULATE_JOB, DIARY_JOB = "simulate", "simulate_diary"
DEMO_EMAIL = "demo@example.com"
GIVEN_VALUES = ("weight_kg", "ftp_w", "threshold_hr_bpm", "resting_hr_bpm", "max_hr_bpm")
STARTING_FITNESS = 40
ARCHIVE_NAME = "simulated-season.zip"


def ensure_demo() -> str | None:
    """Add the demo unless it is there. Returns its password, or None if that has been changed."""
    # Derived from this installation's secret, so that it can be printed at every start without being stored
    password = salted_hmac("demo password", DEMO_EMAIL, algorithm="sha256").hexdigest()[:16]
    if not Team.objects.filter(is_demo=True).exists():
        _create_demo(password)
    user = User.objects.filter(email=DEMO_EMAIL).first()
    return password if user and user.check_password(password) else None


@transaction.atomic
def _create_demo(password: str) -> None:
    owner = create_team(name="Demo team (simulated)", owner_email=DEMO_EMAIL, password=password, is_demo=True)
    with team_scope(owner.team_id):
        for story in STORIES:
            athlete, body = Athlete(simulated=True, starting_fitness=STARTING_FITNESS), story.body
            person = {
                "name": story.name,
                "group": story.group,
                "sex": story.sex,
                "birth_year": timezone.now().year - story.age_years,
            }
            services.edit_athlete(athlete, person | {name: getattr(body, name) for name in GIVEN_VALUES})
            for kind in (SIMULATE_JOB, DIARY_JOB):
                enqueue_once(kind, athlete_id=athlete.pk)


def simulate_athlete(lease: Lease) -> None:
    """Seeded, and skips what is stored, so that running it again adds nothing."""
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    number = _story_number(athlete)
    story, today = STORIES[number], athlete.local_date()
    for day, protocol, content in season_lab_tests(story, today, np.random.default_rng([number, 0])):
        if not LabTest.objects.filter(athlete=athlete, title=(label := f"Simulated {protocol}")).exists():
            create_lab_test(athlete, ContentFile(content, f"simulated-{protocol}.csv"), date=day, title=label)
    if story.has_lab_tests and not LactateTest.objects.filter(athlete=athlete).exists():
        steps = lactate_steps(story.body, np.random.default_rng([number, 3]))
        services.save(LactateTest(athlete=athlete, date=today, title="Simulated steps", steps=steps))
    if not PacingPlan.objects.filter(athlete=athlete).exists():
        _, ridden = next(season_rides(story, today, np.random.default_rng([number, 2])))
        create_plan(athlete, file=ContentFile(ridden, "Simulated course.csv"))
    if not Upload.objects.filter(athlete=athlete, name=ARCHIVE_NAME).exists():
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in season_rides(story, today, np.random.default_rng([number, 1])):
                archive.writestr(name, content)
        create_upload(athlete, [ContentFile(packed.getvalue(), ARCHIVE_NAME)])


def write_diary(lease: Lease) -> None:
    """It waits for the rides, since it rates them."""
    athlete = Athlete.objects.get(pk=lease.job.athlete_id)
    number = _story_number(athlete)
    with lease.commit():
        if not CheckIn.objects.filter(athlete=athlete).exists():
            add_diary(athlete, STORIES[number], athlete.local_date(), np.random.default_rng([number, 4]))


def _story_number(athlete: Athlete) -> int:
    for number, story in enumerate(STORIES):
        if story.name == athlete.name:
            return number
    raise JobError("This simulated athlete was renamed before their rides were made.")
