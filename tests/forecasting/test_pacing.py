import csv
import io

import pytest
from lxml import etree

from frontend.pacing_forms import ClockField
from tests.support import files
from tests.support.teams import Person

INTERVALS = [
    {"duration_s": 600, "power_w": 150},
    {"repeats": 2, "duration_s": 120, "power_w": 350, "rest_s": 300, "rest_w": 150},
]


@pytest.fixture
def rider(api):
    values = {"weight_kg": 70, "ftp_w": 260, "critical_power_w": 250, "w_prime_j": 20_000}
    return api.add_athlete(**values, threshold_hr_bpm=172, max_hr_bpm=190)


@pytest.fixture
def learnt(api, rider):
    api.upload(rider, files.history(range(8)))
    return rider


def plans(athlete):
    return f"athletes/{athlete}/pacing-plans/"


def hill(api, athlete, status=201, **fields):
    return api.send_file(plans(athlete), files.gpx_course(), status=status, **fields)


def part(api, plan, name):
    return api.read(f"pacing-plans/{plan['id']}/{name}/")


def post_rows(browser, plan, *rows):
    data = {f"form-{number}-{name}": value for number, row in enumerate(rows) for name, value in row.items()}
    stored = len(plan["sections"] or plan["intervals"])
    counts = {"form-TOTAL_FORMS": len(rows), "form-INITIAL_FORMS": min(stored, len(rows))}
    return browser.post(f"/pacing-plans/{plan['id']}/", data | counts)


def test_a_workout_gives_work_and_balance_before_there_is_a_model_of_heart_rate(api, rider):
    plan = api.create(plans(rider), intervals=INTERVALS)
    estimate, splits = part(api, plan, "estimate"), part(api, plan, "splits")["results"]
    assert (estimate["duration_s"], estimate["work_kj"], estimate["distance_m"]) == (1440, 264, None)
    assert [round(split["balance_j"]) for split in splits[:3]] == [20_000, 8000, 17_332]
    assert estimate["lowest_balance_j"] == pytest.approx(17_332 - 12_000, abs=1)
    assert (estimate["mean_hr_bpm"], splits[0]["heart_rate_bpm"]) == (None, None)
    assert "Needs 5 more hours" in estimate["message"]
    assert "Needs 5 more hours" in api.call("post", plans(rider), {"hr_zone": 2}, status=400)["hr_zone"][0]


def test_watts_on_the_climb_buy_time_and_cost_heartbeats(api, learnt):
    plan = hill(api, learnt, power_w=180)
    assert (plan["name"], plan["distance_m"], plan["weight_kg"]) == ("Hill", 10_000, 70)
    even, even_climb = part(api, plan, "estimate"), part(api, plan, "splits")["results"][2]
    assert (even["climb_m"], even_climb["gradient_pct"]) == (pytest.approx(180, abs=3), pytest.approx(6, abs=0.1))
    plan["sections"][2]["power_w"] = 300
    api.change(f"pacing-plans/{plan['id']}/", sections=plan["sections"])
    hard, splits = part(api, plan, "estimate"), part(api, plan, "splits")["results"]
    assert hard["duration_s"] == pytest.approx(sum(split["duration_s"] for split in splits), abs=1)
    assert hard["duration_s"] < even["duration_s"] - 200
    assert splits[2]["high_bpm"] > splits[2]["heart_rate_bpm"] > even_climb["high_bpm"] + 15
    assert any("W′ runs out" in warning for warning in hard["warnings"])
    assert even["warnings"] == []
    streams = part(api, plan, "streams")
    assert (streams["distance_m"][-1], max(streams["power_w"])) == (10_000, 300)
    assert max(streams["high_bpm"]) <= 190


def test_a_plan_of_a_later_rides_power_expects_that_rides_heart_rate(api, learnt):
    ride = files.ride_samples(20)
    minutes = [{"duration_s": 60, "power_w": watts} for watts in ride["power_w"].reshape(-1, 60).mean(axis=1)]
    streams = part(api, api.create(plans(learnt), intervals=minutes), "streams")
    actual_bpm = ride["heart_rate_bpm"][[int(second) for second in streams["time_s"]]]
    assert abs(actual_bpm - streams["heart_rate_bpm"])[120:].mean() < 4 < abs(actual_bpm - actual_bpm.mean()).mean()


def test_a_zone_gives_watts_that_stay_in_it_and_fall_with_time_and_heat(api, learnt):
    easy, tempo = (api.create(plans(learnt), hr_zone=zone, duration_s=7200) for zone in (2, 3))
    hot = api.create(plans(learnt), hr_zone=3, duration_s=7200, temperature_c=36)
    easy_w, tempo_w, hot_w = ([block["power_w"] for block in plan["intervals"]] for plan in (easy, tempo, hot))
    assert easy_w[0] < tempo_w[-1] < tempo_w[0]
    assert hot_w[0] < tempo_w[0] - 5
    assert [part(api, plan, "estimate")["in_zone_pct"] for plan in (easy, tempo, hot)] == [100, 100, 100]
    course = hill(api, learnt, power_w=100, hr_zone=3)
    assert part(api, course, "estimate")["in_zone_pct"] == 0
    api.call("post", f"pacing-plans/{course['id']}/zone/", {"hr_zone": 3}, status=200)
    assert part(api, course, "estimate")["in_zone_pct"] > 90
    assert "from 1 to 5" in str(api.call("post", f"pacing-plans/{course['id']}/zone/", {"hr_zone": 0}, status=400))


def test_a_course_comes_from_a_ride_or_a_plan_that_the_asker_can_see(api, owner, rider):
    (ride,) = api.upload(rider, files.ride(0, 20))["ride_ids"]
    plan, teammate = api.create(plans(rider), ride_id=ride), api.add_athlete(weight_kg=55)
    assert plan["distance_m"] == pytest.approx(api.read(f"rides/{ride}/")["distance_m"], abs=1)
    api.remove(f"rides/{ride}/")
    copy = api.create(plans(teammate), plan_id=plan["id"])
    assert (copy["weight_kg"], part(api, copy, "estimate")["climb_m"]) == (55, part(api, plan, "estimate")["climb_m"])
    coach, outsider = owner.add_member("coach", [teammate]), Person.new_owner().api
    coach.api.call("post", plans(teammate), {"plan_id": plan["id"]}, status=404)
    outsider.call("post", plans(outsider.add_athlete()), {"plan_id": plan["id"]}, status=404)
    assert "Select a valid" in coach.browser.post(f"/athletes/{teammate}/courses/new/", {"copied": plan["id"]}).text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sections": []}, "1 to 100 rows"),
        ({"sections": [{"start_m": 5, "power_w": 100}]}, "must start at 0"),
        ({"sections": [{"start_m": 0, "power_w": 1}, {"start_m": 10_000, "power_w": 1}]}, "before the finish"),
        ({"sections": [{"start_m": 0, "power_w": -1}]}, "power_w must be a number from 0"),
        ({"sections": [{"start_m": 0, "power_w": "nan"}]}, "power_w"),
        ({"sections": [{"start_m": 0}]}, "needs exactly start_m, power_w"),
        ({"intervals": INTERVALS}, "one without has intervals"),
        ({"weight_kg": None}, "needs the rider’s weight"),
        ({"drag_area_m2": 0}, "drag_area_m2"),
        ({"hr_zone": 9}, "from 1 to 5"),
    ],
)
def test_a_wrong_change_is_refused_and_changes_nothing(api, rider, change, cause):
    path = f"pacing-plans/{(plan := hill(api, rider))['id']}/"
    assert cause in str(api.call("patch", path, change, status=400))
    assert api.read(path) == plan


def test_plans_past_a_limit_or_without_a_weight_are_refused(api, rider, athlete):
    assert "weight_kg" in hill(api, athlete, status=400)
    far = files.gpx_course({0: 9, 1_100_000: 9}, every_m=10_000)
    assert "outside the limits" in api.send_file(plans(rider), far, status=400)["file"][0]
    for intervals, cause in [
        ([{"repeats": 100, "duration_s": 3600, "power_w": 1}], "limit of 48 hours"),
        ([INTERVALS[1] | {"repeats": 100}] * 3, "limit of 500"),
        ([], "1 to 100 rows"),
    ]:
        assert cause in str(api.call("post", plans(rider), {"intervals": intervals}, status=400))
    assert api.results(plans(rider)) == []


def test_exports(api, owner, rider, athlete):
    name = '<b>Ünter & "über"\x07'
    workout, course = api.create(plans(rider), name=name, intervals=INTERVALS), hill(api, rider, power_w=200)
    zwo = etree.fromstring(api.get(f"/api/v1/pacing-plans/{workout['id']}/zwo/", HTTP_ACCEPT="application/xml").content)
    assert zwo.findtext("name") == name[:-1]
    assert [(block.tag, dict(block.attrib)) for block in zwo.find("workout")] == [
        ("SteadyState", {"Duration": "600", "Power": "0.5769"}),
        (
            "IntervalsT",
            {"Repeat": "2", "OnDuration": "120", "OffDuration": "300", "OnPower": "1.3462", "OffPower": "0.5769"},
        ),
    ]
    blocks = etree.fromstring(api.get(f"/api/v1/pacing-plans/{course['id']}/zwo/").content).find("workout")
    work_kj = sum(int(block.get("Duration")) * float(block.get("Power")) * 260 for block in blocks) / 1000
    assert work_kj == pytest.approx(part(api, course, "estimate")["work_kj"], rel=0.005)
    table = api.get(f"/api/v1/pacing-plans/{course['id']}/splits/?format=csv").content.decode("utf-8-sig")
    assert [row["start_m"] for row in csv.DictReader(io.StringIO(table))] == ["0", "2000", "4000", "7000"]
    assert "&lt;b&gt;Ünter" in owner.browser.get(f"/pacing-plans/{workout['id']}/card/").text
    assert "threshold" in str(api.call("get", f"pacing-plans/{api.create(plans(athlete))['id']}/zwo/", status=400))


def test_the_page_splits_and_joins_sections_and_keeps_what_was_typed_after_a_refusal(api, owner, rider):
    plan = hill(api, rider)
    rows = [{"start_m": km, "power_w": watts} for km, watts in [(0, 200), ("", ""), (4, 280), (7, 0), (5.55, 310)]]
    assert post_rows(owner.browser, plan, *rows).status_code == 302
    saved = api.read(f"pacing-plans/{plan['id']}/")
    assert [tuple(row.values()) for row in saved["sections"]] == [(0, 200), (4000, 280), (5550, 310), (7000, 0)]
    for start_km, cause in [(12, "before the finish"), ("", "Fill this in")]:
        page = post_rows(owner.browser, saved, rows[0], {"start_m": start_km, "power_w": 123}).text
        assert cause in page
        assert 'value="123"' in page
    assert api.read(f"pacing-plans/{plan['id']}/") == saved


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("4:30", 270),
        ("4", 240),
        ("4,5", 270),
        ("1:05:00", 3900),
        ("90:00", 5400),
        ("45 S", 45),
        ("1h10", 4200),
        ("2 min 5s", 125),
        ("4m30", 270),
        ("4'30", 270),
        ("10 minutes", 600),
        ("30 secs", 30),
        ("1.5h", 5400),
    ],
)
def test_an_intervals_time_as_people_type_it(typed, seconds):
    assert ClockField().clean(typed) == seconds == ClockField().clean(ClockField().prepare_value(seconds))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"rest_s": "5", "rest_w": 120}, "Time: Fill this in"),
        ({"duration_s": "4", "power_w": 300, "rest_w": 120}, "Rest: Fill this in"),
        ({"duration_s": "1.30", "power_w": 300}, "such as 4:30"),
    ],
)
def test_a_half_filled_or_ambiguous_interval_is_pointed_out(api, owner, rider, row, cause):
    page = post_rows(owner.browser, api.create(plans(rider)), {"duration_s": "10", "power_w": 150}, row)
    assert cause in page.text
