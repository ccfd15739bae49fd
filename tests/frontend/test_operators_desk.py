from urllib.parse import urlsplit

from django.test import Client

from pulseline.jobs.models import Job
from pulseline.jobs.sweep import sweep
from pulseline.teams.models import User
from tests.support import files
from tests.support.teams import PASSWORD, Person, run_jobs
from worker.pipeline import catch_up


def act(operator, table, action, *ids):
    reply = operator.post(f"/admin/{table}/", {"action": action, "_selected_action": ids}, follow=True)
    return " ".join(map(str, reply.context["messages"]))


def test_a_suspended_team_is_shut_out_and_its_work_waits(operator, owner, api, athlete, client):
    other, team = Person.new_owner(), owner.membership.team_id
    own, link = owner.add_member("athlete", [athlete]), api.create("invitations/", role="coach")["link"]
    other.browser.post(api.create("invitations/", role="coach")["link"])
    run_jobs()
    upload = api.start_upload(athlete, files.ride(0, 5))
    act(operator, "teams/team", "suspend", team)
    run_jobs()
    assert "suspended" in api.call("get", "athletes/", status=403)["detail"]
    assert (owner.browser.get(f"/athletes/{athlete}/").status_code, client.get(link).status_code) == (403, 404)
    assert other.browser.post("/team/switch/", {"team": other.membership.team_id}, follow=True).status_code == 200
    assert [person.browser.post(f"/athletes/{athlete}/export/").status_code for person in (own, owner)] == [200, 403]
    with owner.scope():
        assert Job.objects.get(kind="drift").status == "queued"
    act(operator, "teams/team", "resume", team)
    sweep()
    run_jobs()
    assert (api.read(f"uploads/{upload}/")["status"], api.read(f"athletes/{athlete}/")["pending_jobs"]) == ("done", 0)
    assert [entry["action"] for entry in api.results("audit-log/")[:3]] == ["resumed", "exported", "suspended"]


def test_usage_and_failed_jobs_are_counted_for_each_team_and_can_be_retried(operator, owner, api, athlete, media):
    Person.new_owner()
    api.upload(athlete, files.history([0, 1], minutes=30))
    size_bytes, job = sum(file.stat().st_size for file in media()), api.upload(athlete, b"no ride")["job_id"]
    found = operator.get("/admin/teams/team/?o=-5").context["cl"].result_list
    assert [(one.total_rides, one.total_size_bytes, one.total_failed) for one in found] == [
        (2, size_bytes, 1),
        (0, 0, 0),
    ]
    listed = [
        operator.get("/admin/athletes/ride/", {"athlete__team__id__exact": team.pk, "q": "rider"}) for team in found
    ]
    assert [reply.context["cl"].result_count for reply in listed] == [2, 0]
    assert act(operator, "jobs/job", "retry_failed", job) == "Queued again: 1."
    assert api.results(f"athletes/{athlete}/jobs/")[0]["status"] == "queued"


def test_a_model_is_rolled_back_until_it_is_retrained(operator, api, athlete):
    def served():
        run_jobs()
        return api.call("post", f"athletes/{athlete}/gas-exchange/", {"ride": files.so_far(10)}, status=200)

    def newest():
        return api.results(f"athletes/{athlete}/models/")[0]["id"]

    api.add_lab_test(athlete, files.lab_test())
    first = served()
    assert "no earlier version" in act(operator, "physiology/personalmodel", "roll_back", newest())
    api.add_lab_test(athlete, files.lab_test(seed=1))
    second = served()
    assert "rolled back" in act(operator, "physiology/personalmodel", "roll_back", newest())
    catch_up()
    assert served() == first != second
    act(operator, "athletes/athlete", "retrain", athlete)
    assert served() == second


def test_the_admin_changes_access_by_the_same_rules_and_logs_it(operator, owner, api, athlete, media):
    own, heir = f"/admin/teams/membership/{owner.membership.pk}/", Person.new_owner().membership.user
    assert "needs an owner" in operator.post(f"{own}change/", {"role": "coach"}).text
    assert "The last owner" in operator.post(f"{own}delete/", {"post": "yes"}).text
    assert operator.post(f"/admin/teams/user/{owner.membership.user_id}/delete/", {"post": "yes"}).status_code == 200
    operator.post("/admin/teams/membership/add/", {"user": heir.pk, "team": owner.membership.team_id, "role": "owner"})
    api.upload(athlete, files.ride(0, 5))
    operator.post(f"/admin/athletes/athlete/{athlete}/delete/", {"post": "yes"})
    with owner.scope():
        assert operator.post(f"/admin/jobs/job/{Job.objects.get().pk}/delete/", {"post": "yes"}).status_code == 403
    run_jobs()
    logged = [(entry["action"], entry["by_email"]) for entry in api.results("audit-log/")[:2]]
    assert (logged, media()) == ([("erased", "operator@example.com"), ("joined", "operator@example.com")], [])


def test_the_admin_adds_no_account_whose_address_is_unproven(operator, api, client):
    client.post(
        api.create("invitations/", role="coach")["link"], {"email": "claimed@example.com", "password": PASSWORD}
    )
    user = User.objects.get(email="claimed@example.com")
    form = {"user": user.pk, "team": Person.new_owner().membership.team_id, "role": "owner"}
    assert "Nothing shows" in operator.post("/admin/teams/membership/add/", form).text
    link, real = urlsplit(act(operator, "teams/user", "make_password_link", user.pk).split()[-1]).path, Client()
    real.post(real.get(link).url, {"password1": PASSWORD + "!", "password2": PASSWORD + "!"})
    assert operator.post("/admin/teams/membership/add/", form).status_code == 302
    assert ([one.get("/").status_code for one in (client, real)], api.results("audit-log/")[0]["action"]) == (
        [302, 200],
        "reset_sign_in",
    )
