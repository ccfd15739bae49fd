import re

from tests.support import files


def test_imperial_pages_show_and_take_imperial_and_move_nothing_that_is_left_alone(owner, api):
    browser, athlete = owner.browser, api.add_athlete(weight_kg=70, ftp_w=250)
    under = f"/athletes/{athlete}"
    (ride,) = api.upload(athlete, files.ride(0, 20, temperature_c=20, has_route=True))["ride_ids"]
    plan = api.send_file(f"athletes/{athlete}/pacing-plans/", files.gpx_course(), status=201, temperature_c=20)
    browser.post("/account/", {"units": "imperial", "time_zone": "America/Denver"})

    pages = [f"{under}/{page}" for page in ("", "profile/", "pacing/", "calculator/", "courses/new/", "lab-tests/new/")]
    pages += [f"/rides/{ride}/{page}" for page in ("", "chart/", "interval/")]
    pages += [f"/pacing-plans/{plan['id']}/{page}" for page in ("", "card/", "chart/", "edit/")]
    shown = {path: browser.get(path).text for path in pages}
    assert {
        path: found[0] for path, text in shown.items() if (found := re.search(r"[\xa0(\"](km|kg|°C|m)\b", text))
    } == {}
    for figure in ("6.2\xa0mi", "154.3\xa0lb", "68\xa0°F", "\xa0ft", "\xa0mph"):
        assert figure in shown[f"/pacing-plans/{plan['id']}/"]
    assert re.search("M[SD]T", browser.get("/team/audit-log/").text)

    form = {"date": "2025-01-01", "weight_kg": 30}
    assert "Give 44.1 to 661.4 lb" in browser.post(f"{under}/weights/new/", form).text
    browser.post(f"{under}/weights/new/", form | {"weight_kg": 150})
    assert api.results(f"athletes/{athlete}/weights/")[-1]["weight_kg"] == 68.04
    for page in ("", "edit/"):
        path = f"/pacing-plans/{plan['id']}/{page}"
        inputs = re.findall(r'name="((?!hr_zone)[\w-]+)" value="([^"]*)"', browser.get(path).text)
        assert browser.post(path, dict(inputs)).status_code == 302
    assert api.read(f"pacing-plans/{plan['id']}/") == plan
