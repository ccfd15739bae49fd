"""People in teams, with the clients that they use."""

from dataclasses import dataclass
from itertools import count

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.test import APIClient

from athletes.staffing import change_member
from pulseline.jobs.kinds import DEFAULT_QUEUE, GPU_QUEUE
from pulseline.jobs.running import run_job
from pulseline.teams.access import Actor
from pulseline.teams.models import Membership, User
from pulseline.teams.scoping import team_scope
from pulseline.teams.services import create_team
from pulseline.teams.tokens import create_token
from worker.celery import app

PASSWORD = "a long test password"
numbers = count()


def take_messages(queue):
    """The job ids that are waiting in the real broker."""
    with app.connection_for_read() as connection:
        line = app.amqp.queues[queue](connection.default_channel)
        line.declare()
        messages = iter(lambda: line.get(no_ack=True), None)
        return [job_id for message in messages for job_id in message.payload[0]]


def run_jobs(queues=(DEFAULT_QUEUE, GPU_QUEUE)):
    """Do in this process what the workers do, until the broker is empty."""
    while job_ids := [job_id for queue in queues for job_id in take_messages(queue)]:
        for job_id in job_ids:
            run_job(job_id)


class Api(APIClient):
    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Bearer {token}"})

    def call(self, method, path, body=None, *, status, **options):
        reply = getattr(self, method)(f"/api/v1/{path}", body, **options)
        assert reply.status_code == status, reply.content
        return reply.json() if reply.content else None

    def read(self, path):
        return self.call("get", path, status=200)

    def results(self, path):
        return self.read(path)["results"]

    def create(self, path, **body):
        return self.call("post", path, body, status=201)

    def change(self, path, **body):
        return self.call("patch", path, body, status=200)

    def remove(self, path):
        self.call("delete", path, status=204)

    def add_athlete(self, name="Test Rider", **values):
        return self.create("athletes/", name=name, **values)["id"]

    def send_file(self, path, content, *, status, name="file", **fields):
        body = {"file": SimpleUploadedFile(name, content), **fields}
        return self.call("post", path, body, status=status, format="multipart")

    def start_upload(self, athlete, content, **fields):
        return self.send_file(f"athletes/{athlete}/uploads/", content, status=202, **fields)["id"]

    def upload(self, athlete, content, queues=(DEFAULT_QUEUE,), **fields):
        upload = self.start_upload(athlete, content, **fields)
        run_jobs(queues)
        return self.read(f"uploads/{upload}/")

    def export(self, athlete):
        reply = self.post(f"/api/v1/athletes/{athlete}/export/")
        assert reply.status_code == 200, reply.content
        return reply.getvalue()

    def add_lab_test(self, athlete, content, status=201, **fields):
        return self.send_file(f"athletes/{athlete}/lab-tests/", content, status=status, **fields)


@dataclass
class Person:
    membership: Membership
    api: Api
    browser: Client

    @classmethod
    def of(cls, membership):
        with team_scope(membership.team_id):
            _, token = create_token(Actor(membership), name="test")
        browser = Client()
        browser.force_login(membership.user)
        return cls(membership, Api(token), browser)

    @classmethod
    def new_owner(cls):
        number = next(numbers)
        return cls.of(create_team(name=f"Team {number}", owner_email=f"owner{number}@example.com", password=PASSWORD))

    @property
    def email(self):
        return self.membership.user.email

    def scope(self):
        return team_scope(self.membership.team_id)

    def add_member(self, role, athlete_ids=()):
        with self.scope():
            user = User.objects.create_user(f"{role}{next(numbers)}@example.com", PASSWORD)
            membership = Membership.objects.create(user=user, role=role)
            change_member(None, membership, role=role, athlete_ids=athlete_ids)
        return Person.of(membership)
