import contextlib

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.lab import Maximality, lab_summary, stages
from athletes.metrics.ventilatory import Rise
from athletes.recordings.lab.alignment import exhausted_s
from athletes.recordings.lab.protocols import parse_protocol, planned_w
from athletes.recordings.samples import Samples, UnreadableError
from tests.support import files
from tests.support.teams import run_jobs

RAMP = files.lab_samples()
WITHOUT_POWER = files.lab_csv(RAMP.without("power_w", "cadence_rpm"))


def test_a_lab_test_is_summarised(api):
    athlete, rows = api.add_athlete(weight_kg=50), (b"%d,%d,%d\n" % (s, 100 + s, 1000 + 10 * s) for s in range(101))
    test = api.add_lab_test(athlete, b"time_s,power_w,vo2_ml_min\n" + b"".join(rows), date="2025-01-05")
    names = ("duration_s", "peak_vo2_ml_min", "peak_power_w", "weight_kg", "peak_vo2_ml_min_kg")
    assert [test[name] for name in names] == [100, 1905, 200, 50, 38.1]


def test_a_file_without_vo2_or_seen_before_is_refused(api, athlete, media):
    assert "VO2" in api.add_lab_test(athlete, files.ride(0, 5), status=400)["file"][0]
    api.add_lab_test(athlete, files.lab_test())
    assert "already stored" in api.add_lab_test(athlete, files.lab_test(), status=400)["file"][0]
    assert len(media()) == 2


def test_a_test_takes_the_first_weight_that_is_given_later(api, athlete):
    test = api.add_lab_test(athlete, files.lab_test())["id"]
    api.change(f"athletes/{athlete}/", weight_kg=64)
    assert api.read(f"lab-tests/{test}/")["weight_kg"] == 64


@pytest.mark.parametrize(
    ("text", "watts_by_second"),
    [
        ("3 min rest, 5 min at 100 W, ramp 25 W/min", {179: 0, 180: 100, 480: 100, 510: 112.5}),
        ("100 W + 30 W every 3 min", {179: 100, 180: 130, 360: 160}),
        ("Ramp: start at 50W, 1 W every 3 s", {0: 50, 30: 60}),
        ("Ramp from 50W, then 20 W per minute to 90 W, 1 min at 5 W", {30: 60, 130: 5}),
        (
            "Warm-up 2:30 at 80 watts; then steps of 20 W/min to 120 W\n90 s at 50 W",
            {149: 80, 150: 100, 269: 120, 270: 50},
        ),
        ("1,5 min at 60 W, ramp 1 W every 3 s", {89: 60, 120: 70}),
        ("ramp", None),
        ("start" * 30, None),
        ("1 s at 9 W, " * 90, None),
        ("5 min at 100 W twice", None),
        ("5 min at 9000 W", None),
        ("600 min at 100 W", None),
    ],
)
def test_protocols_are_read_or_refused(text, watts_by_second):
    if watts_by_second is None:
        with pytest.raises(UnreadableError):
            parse_protocol(text)
    else:
        assert planned_w(parse_protocol(text))[list(watts_by_second)] == pytest.approx(list(watts_by_second.values()))


@given(
    st.lists(
        st.sampled_from(["0", "5", "100", " W", "/", " min", " s", ",", " to ", " every ", "ramp ", "rest", ":00"]),
        max_size=14,
    )
)
def test_any_protocol_gives_power_or_the_readers_own_error(parts):
    with contextlib.suppress(UnreadableError):
        assert np.isfinite(planned_w(parse_protocol("".join(parts)))).all()


def test_a_protocol_is_aligned_ends_at_exhaustion_and_can_be_moved(api, athlete):
    test = api.add_lab_test(athlete, WITHOUT_POWER, protocol="3 min at 80 W, ramp 25 W/min, 3 min at 50 W")
    path = f"lab-tests/{test['id']}/"
    assert test["found_offset_s"] == pytest.approx(60, abs=20)
    assert test["peak_power_w"] == pytest.approx(RAMP["power_w"].max(), abs=10)
    api.change(path, offset_s=60)
    power_w = api.read(f"{path}streams/")["power_w"]
    assert [power_w[second] for second in (59, 60, 300, 1000)] == [None, 80, 105, 50]
    assert "offset_s" in api.call("patch", path, {"offset_s": 5000}, status=400)
    assert "not understood" in api.call("patch", path, {"protocol": "a ramp"}, status=400)["protocol"][0]
    assert api.change(path, protocol="")["peak_power_w"] is None


def test_a_ride_that_began_earlier_is_aligned_and_a_later_file_replaces_it(api, athlete, media):
    def ride(lead_s):
        sensors = {
            name: np.append(np.full(lead_s, 90), RAMP[name]) for name in ("power_w", "heart_rate_bpm", "cadence_rpm")
        }
        return SimpleUploadedFile("ride.csv", files.lab_csv(Samples(np.arange(len(RAMP) + lead_s), sensors)))

    assert (
        "either"
        in api.add_lab_test(athlete, WITHOUT_POWER, 400, power_file=ride(5), protocol="9 min at 9 W")["protocol"][0]
    )
    test = api.add_lab_test(athlete, WITHOUT_POWER, power_file=ride(700))
    streams = api.read(f"lab-tests/{test['id']}/streams/")
    assert test["found_offset_s"] == -700
    assert (streams["power_w"], streams["cadence_rpm"]) == (RAMP["power_w"].tolist(), RAMP["cadence_rpm"].tolist())
    replaced = api.call("patch", f"lab-tests/{test['id']}/", {"power_file": ride(33)}, status=200, format="multipart")
    assert (replaced["found_offset_s"], len(media())) == (-33, 4)
    assert (api.change(f"lab-tests/{test['id']}/", power_file=None)["peak_power_w"], len(media())) == (None, 2)


def test_a_ramp_ends_before_a_bout_that_verifies_it():
    twice = {name: np.append(values, values[500:]) for name, values in RAMP.channels.items()}
    assert exhausted_s(Samples(np.arange(len(twice["power_w"])), twice)) == pytest.approx(
        RAMP["power_w"].argmax(), abs=10
    )


def test_steps_typed_one_by_one_end_at_exhaustion_too():
    steps = parse_protocol(", ".join(f"1 min at {power_w} W" for power_w in (100, 150, 200, 250, 50)))
    assert [planned_w(steps, end_s)[[119, 125, 155]].tolist() for end_s in (150, 130)] == [
        [150, 200, 50],
        [150, 50, 50],
    ]


@pytest.mark.parametrize("source", ["protocol", "power_file"])
def test_the_power_of_something_else_teaches_nothing_until_it_is_given_an_offset(api, athlete, source):
    wrong = {
        "protocol": "5 min at 400 W, 5 min at 50 W, 5 min at 400 W",
        "power_file": SimpleUploadedFile("a", files.ride(1)),
    }
    path = f"lab-tests/{api.add_lab_test(athlete, WITHOUT_POWER, **{source: wrong[source]})['id']}/"
    run_jobs()
    assert (api.read(path)["found_offset_s"], api.results(f"athletes/{athlete}/models/")) == (None, [])
    api.call("post", f"{path}zones/", status=400)
    api.change(path, offset_s=0)
    run_jobs()
    assert len(api.results(f"athletes/{athlete}/models/")) == 2


def test_an_exchange_ratio_that_is_high_at_ease_is_not_taken_for_fuel():
    high = Samples(RAMP.time_s, {**RAMP.channels, "vco2_ml_min": 1.2 * RAMP["vco2_ml_min"]})
    assert [len(lab_summary(test, (None, None))["exchange_ratios"]) for test in (RAMP, high)] == [12, 0]


def test_power_that_vo2_does_not_follow_begins_with_the_cart(api, athlete):
    cart = b"time_s,vo2_ml_min\n" + b"".join(b"%d,2000\n" % second for second in range(5, 45))
    power = SimpleUploadedFile("ride.fit", files.fit_file(files.fit_records(range(100))))
    test = api.add_lab_test(athlete, cart, power_file=power)
    assert (test["peak_power_w"], test["found_offset_s"]) == (239, None)


@pytest.mark.parametrize("seed", range(5))
def test_the_simulated_bodys_thresholds_are_detected(seed):
    summary = lab_summary(files.lab_samples(seed=seed), (None, None))
    assert [summary[name]["power_w"] for name in ("vt1", "vt2")] == pytest.approx([208, 260], abs=20)


def test_a_constant_gentle_or_interval_test_has_no_thresholds():
    for samples in (
        files.lab_samples("steps"),
        RAMP.part(slice(240)),
        RAMP.part(slice(520)),
        RAMP.without("vco2_ml_min", "ventilation_l_min"),
    ):
        summary = lab_summary(samples, (None, None))
        assert (summary["vt1"], summary["vt2"]) == (None, None)


def test_efficiency_and_fuel_are_left_out_above_a_ratio_of_one():
    gases = {"vo2_ml_min": [2700, 4000], "vco2_ml_min": [2430, 4400], "power_w": [200, 300]}
    aerobic, severe = stages(
        Rise(
            Samples(
                np.arange(1200), {name: np.repeat(pair, 600) + np.arange(1200) / 1e4 for name, pair in gases.items()}
            )
        )
    )
    assert (aerobic.efficiency_pct, aerobic.carbohydrate_g_h, aerobic.fat_g_h) == pytest.approx(
        (21.5, 134, 27), rel=0.01
    )
    assert severe[3:] == (1.1, None, None, None)


@pytest.mark.parametrize(
    ("signs", "verdict"),
    [
        ((False, 1.15, 188, 190, True), "yes"),
        ((False, 1.15, 170, 190, True), "probably"),
        ((True, 0.95, 150, 190, True), "no"),
        ((None, None, 175, 190, False), "unknown"),
        ((True, None, 188, None, False), "unknown"),
    ],
)
def test_whether_a_test_was_maximal(signs, verdict):
    assert Maximality.judged(*signs).verdict == verdict


def test_thresholds_are_moved_and_become_dated_zones(api, athlete):
    api.create(f"athletes/{athlete}/zones/", date="2025-03-01", power_scheme="seiler")
    test = api.add_lab_test(athlete, files.lab_test(), date="2025-03-01")
    path = f"lab-tests/{test['id']}/"
    moved = api.change(path, vt1_s=400)
    assert (moved["vt1"]["power_w"], moved["vt2"]) == (pytest.approx(130, abs=2), test["vt2"])
    for wrong in ({"vt1_s": 900}, {"vt2_s": 9000}):
        api.call("patch", path, wrong, status=400)
    api.call("post", f"{path}zones/", status=200)
    (zones,) = api.results(f"athletes/{athlete}/zones/")
    assert (zones["date"], zones["power_zones_w"]) == ("2025-03-01", [moved[vt]["power_w"] for vt in ("vt1", "vt2")])
    assert api.read(f"athletes/{athlete}/zones/")["results"][0]["hr_zones_bpm"][1] == test["vt2"]["heart_rate_bpm"]
    assert api.change(path, vt1_s=None)["vt1"] == test["vt1"]


def test_a_report_shows_what_the_data_allows_beside_earlier_tests(owner, api, athlete):
    api.add_lab_test(athlete, files.lab_test(), date="2025-01-01", title="<b>First")
    bare = api.add_lab_test(athlete, files.lab_csv(Samples(RAMP.time_s, {"vo2_ml_min": RAMP["vo2_ml_min"]})))["id"]
    for page in ("", "report/"):
        text = owner.browser.get(f"/lab-tests/{bare}/{page}").text
        assert [part for part in ("1 of the nine", "&lt;b&gt;First", "needs power") if part not in text] == []
    assert "both thresholds" in api.call("post", f"lab-tests/{bare}/zones/", status=400)["non_field_errors"][0]
