import io

from django.apps import apps
from django.contrib import admin
from django.core.management import call_command

from athletes.models import Assignment
from pulseline.jobs.models import Heartbeat
from pulseline.jobs.sweep import sweep
from pulseline.teams.models import AuditEntry
from pulseline.teams.scoping import all_teams
from tests.support import files
from tests.support.days import check_in, day, plan_loads
from tests.support.teams import run_jobs


def test_every_model_opens_in_the_admin(operator, owner, api):
    athlete = api.add_athlete(weight_kg=70, ftp_w=100)
    ride, *_ = api.upload(athlete, files.history(range(files.days_ago(6), files.days_ago(0))))["ride_ids"]
    api.add_lab_test(athlete, files.lab_test())
    api.create(f"athletes/{athlete}/lactate-tests/", date="2025-01-01", table=files.LACTATE_STEPS)
    api.create(f"athletes/{athlete}/zones/", date="2025-01-01", power_zones_w=[100])
    api.create("invitations/", email="new@example.com", role="coach")
    api.send_file(f"athletes/{athlete}/pacing-plans/", files.gpx_course(), status=201)
    revocation = {"email": owner.add_member("coach", [athlete]).email, "is_revoked": True}
    owner.add_member("athlete", [athlete]).api.call("post", f"athletes/{athlete}/access/", revocation, status=204)
    api.create(f"athletes/{athlete}/notes/", text="Hello")
    api.call("post", f"athletes/{athlete}/live-drift/", {"ride": files.so_far(1)}, status=200)
    check_in(api, athlete, ill=True)
    plan_loads(api, athlete, {1: 50})
    api.create(f"athletes/{athlete}/races/", date=day(3), name="Race")
    api.create(f"athletes/{athlete}/comments/", text="Hello")
    api.call("post", f"rides/{ride}/review/", status=200)
    api.change("preferences/", alerts="app")
    run_jobs()
    api.call("post", f"athletes/{athlete}/acknowledgement/", {}, status=200)
    sweep()
    for model in (m for m in apps.get_models() if not m.__module__.startswith(("django", "allauth"))):
        assert admin.site.is_registered(model), model
        with all_teams():
            pk = model.objects.values_list("pk", flat=True)[0]
        path, desk = f"/admin/{model._meta.app_label}/{model._meta.model_name}/", admin.site.get_model_admin(model)
        assert operator.get(f"{path}{pk}/change/").status_code == 200
        assert operator.get(f"{path}{pk}/delete/").status_code == (403 if model in (AuditEntry, Assignment) else 200)
        if model is not Heartbeat:
            assert (bool(desk.search_fields), bool(desk.list_filter)) == (True, True), model
            found = [operator.get(path, {"q": term}).context["cl"].result_count for term in ("", "Nobody")]
            assert (bool(found[0]), found[1]) == (True, 0), model
    assert operator.get("/admin/teams/user/add/").status_code == 200


def test_results_follow_changes_made_in_the_admin(operator, api, athlete):
    first, *_, last = api.upload(athlete, files.history(range(7)))["ride_ids"]
    form = {"sport": "rowing", "start_time_0": "2025-03-09", "start_time_1": "09:00", "use_power": "on"}
    assert operator.post(f"/admin/athletes/ride/{last}/change/", form).status_code == 302
    assert operator.post(f"/admin/athletes/ride/{first}/delete/", {"post": "yes"}).status_code == 302
    run_jobs(["default"])
    assert api.results(f"athletes/{athlete}/drift/") == []


def test_deleting_a_team_in_the_admin_removes_its_files(operator, owner, api, athlete, media):
    api.upload(athlete, files.ride(0, 5))
    assert operator.post(f"/admin/teams/team/{owner.membership.team_id}/delete/", {"post": "yes"}).status_code == 302
    assert media() == []


def test_the_schema_is_valid_and_has_no_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(schema := io.StringIO()))
    assert "/api/v1/athletes/{id}/gas-exchange/" in schema.getvalue()


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", stdout=(printed := io.StringIO()))
    assert "No changes" in printed.getvalue()


def test_the_admin_explains_a_duplicate(operator, owner, api, athlete):
    _, second = (api.create(f"athletes/{athlete}/weights/", date=f"2025-01-0{day}", weight_kg=70) for day in (1, 2))
    reply = operator.post(f"/admin/athletes/weight/{second['id']}/change/", {"date": "2025-01-01", "weight_kg": 70})
    assert "already exists" in reply.text
    user = {"email": owner.membership.user.email.upper(), "usable_password": "false"}
    assert "already exists" in operator.post("/admin/teams/user/add/", user).text
