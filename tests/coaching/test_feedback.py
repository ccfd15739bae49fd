from datetime import timedelta

from tests.support import files
from tests.support.days import add_rides, check_in, entry, reasons
from tests.support.teams import Api


def test_a_comment_waits_until_it_is_answered_in_its_place_reviewed_or_acknowledged(owner, api, athlete):
    first, second = add_rides(api, athlete, {-2: 50, -1: 50})
    rider, path = owner.add_member("athlete", [athlete]).api, f"athletes/{athlete}/comments/"
    for text, ride in (("General", None), ("First", first), ("Second", second)):
        rider.create(path, text=text, ride_id=ride)
    assert reasons(api, athlete) == {"comment": "“Second” And 2 more."}
    api.create(path, text="Well done", ride_id=second)
    assert reasons(api, athlete) == {"comment": "“First” And 1 more."}
    api.call("post", f"rides/{first}/review/", status=200)
    assert reasons(api, athlete) == {"comment": "“General”"}
    api.call("post", f"athletes/{athlete}/acknowledgement/", {}, status=200)
    assert not any(comment["is_waiting"] for comment in api.results(path))
    thread = [(one["author"], one["text"]) for one in rider.results(f"rides/{second}/comments/")]
    assert thread == [(owner.membership.user.email, "Well done"), ("Test Rider", "Second")]


def test_comments_are_checked_and_deleted_only_by_their_author_or_an_owner(owner, api, athlete):
    path, coach = f"athletes/{athlete}/comments/", owner.add_member("coach", [athlete]).api
    app = Api(coach.create(f"athletes/{athlete}/tokens/", name="app")["token"])
    (foreign,) = add_rides(api, api.add_athlete("Other"), {-1: 50})
    for body in ({"text": " "}, {"text": "x" * 4001}, {"text": "Hi", "ride_id": foreign}):
        api.call("post", path, body, status=400)
    by_coach, by_athlete = (client.create(path, text="Hi")["id"] for client in (coach, app))
    app.call("delete", f"comments/{by_coach}/", status=403)
    coach.call("delete", f"comments/{by_athlete}/", status=403)
    api.remove(f"comments/{by_athlete}/")
    coach.remove(f"comments/{by_coach}/")
    assert api.results(path) == api.results("notices/") == []


def test_comments_and_feel_survive_when_two_parts_become_one_ride(api, athlete):
    starts = (files.FIRST_START, files.FIRST_START + timedelta(minutes=11))
    parts = [api.upload(athlete, files.steady((600, None, 140), start=start))["ride_ids"][0] for start in starts]
    for part, feel in zip(parts, (4, 2), strict=True):
        api.change(f"rides/{part}/", feel=feel)
        api.create(f"athletes/{athlete}/comments/", text=f"Felt {feel}", ride_id=part)
    api.upload(athlete, files.steady((1300, 200, 140)))
    (ride,) = api.results(f"athletes/{athlete}/rides/")
    assert ride["feel"] == 2
    assert [one["text"] for one in api.results(f"rides/{ride['id']}/comments/")] == ["Felt 2", "Felt 4"]


def test_reviewing_goes_through_an_athletes_rides_and_then_by_need(owner, api):
    calm, ill, first = (api.add_athlete(name) for name in "ABC")
    (last,), (urgent,) = (add_rides(api, athlete, {-1: 50}) for athlete in (calm, ill))
    _, older, newer = add_rides(api, first, {-20: 50, -3: 50, -2: 50})
    check_in(api, ill, ill=True)
    assert entry(api, first)["unreviewed_ride_ids"] == [older, newer]
    led_to = [owner.browser.post(f"/rides/{ride}/review/", {"text": ""}).url for ride in (newer, older, urgent, last)]
    assert led_to == [f"/rides/{older}/", f"/rides/{urgent}/", f"/rides/{last}/", "/"]
    api.remove(f"rides/{older}/review/")
    assert entry(api, first)["unreviewed_ride_ids"] == [older]
    owner.add_member("athlete", [first]).api.call("post", f"rides/{older}/review/", status=403)


def test_checking_in_twice_changes_the_days_check_in(owner, api, athlete):
    rider, page = owner.add_member("athlete", [athlete]).browser, f"/athletes/{athlete}/today/"
    assert "less than or equal to 24" in rider.post(page, {"check_in": "", "sleep_h": 80}).text
    for form in ({"sleep_h": 7, "ill": "on"}, {"sleep_h": 7.5}):
        assert rider.post(page, {"check_in": "", **form}).url == page
    assert [(one["sleep_h"], one["ill"]) for one in api.results(f"athletes/{athlete}/check-ins/")] == [(7.5, False)]
