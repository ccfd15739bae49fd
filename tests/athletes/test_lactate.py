import contextlib

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from athletes.metrics.lactate import METHODS, Curve
from athletes.models.validators import validate_steps
from athletes.recordings.lab.lactate_table import read_steps
from athletes.recordings.samples import UnreadableError
from tests.support.files import LACTATE_STEPS

STEPS = read_steps(LACTATE_STEPS)
ROWS = [line.split() for line in LACTATE_STEPS.splitlines()]


def curve(power_w, lactate_mmol_l):
    return Curve(
        [
            {"power_w": w, "lactate_mmol_l": v, "heart_rate_bpm": None}
            for w, v in zip(power_w, lactate_mmol_l, strict=True)
        ]
    )


@pytest.mark.parametrize(
    "typed",
    [
        LACTATE_STEPS.replace(" ", "\t").replace("\n", "\r\n"),
        LACTATE_STEPS.replace(".", ","),
        LACTATE_STEPS.replace(" ", ","),
        "Power (W)  Lactate (mmol/l)  Heart rate\n" + LACTATE_STEPS,
        "Step test, May\n\nStufe;HF;Laktat;Watt\n"
        + "\n".join(f"{n};{h};{v.replace('.', ',')};{w}" for n, (w, v, h) in enumerate(ROWS)),
        "\n".join(f"{h} {v} {w}W" for w, v, h in ROWS),
        "\n".join(f"{w}, {h}, {v}" for w, v, h in ROWS),
        "\n".join("\t".join(column) for column in zip(["Watts", "La", "HR"], *ROWS, strict=True)),
    ],
)
def test_steps_are_read_however_they_are_typed(typed):
    assert read_steps(typed) == STEPS
    assert STEPS[2] == {"power_w": 180, "lactate_mmol_l": 1.3, "heart_rate_bpm": 140}


@given(st.text("0123456789 ,.;\t\n-e", max_size=30), st.integers(0, 70))
def test_damaged_steps_are_refused_or_give_thresholds(damage, at):
    with contextlib.suppress(UnreadableError, ValidationError):
        validate_steps(steps := read_steps(LACTATE_STEPS[:at] + damage + LACTATE_STEPS[at:]))
        points = filter(None, map(Curve(steps).threshold, METHODS))
        assert all(steps[0]["power_w"] - 1 <= point["power_w"] <= steps[-1]["power_w"] + 1 for point in points)


def test_each_method_on_a_curve_with_known_answers():
    power_w = np.arange(100, 301, 20)
    cubic = curve(power_w, 1 + ((power_w - 100) / 100) ** 3)
    exact_w = {
        "baseline": 100 + 100 * 0.5 ** (1 / 3),
        "2-mmol": 200,
        "4-mmol": 100 + 100 * 3 ** (1 / 3),
        # Where the slope is that of the line from the first step, and from 180 W, to the last
        "dmax": 100 + 100 * (4 / 3) ** 0.5,
        "modified-dmax": 100 + 100 * ((9 - 1.512) / 1.2 / 3) ** 0.5,
    }
    assert {name: cubic.threshold(name)["power_w"] for name in exact_w} == pytest.approx(exact_w, abs=1)
    assert curve(power_w, np.maximum(1, (power_w / 180) ** 4)).threshold("log-log")["power_w"] == 180
    assert curve([100, 140, 180, 220, 260], [0.9, 1, 1.5, 2.5, 5]).threshold("dickhuth")["power_w"] == 220


def test_a_flat_curve_has_no_thresholds_and_a_raised_first_step_is_none():
    assert not any(map(curve([100, 130, 160, 190], [1.0, 1.1, 1.0, 1.2]).threshold, METHODS))
    assert curve([100, 130, 160, 190, 220], [2.4, 1.2, 1.3, 2, 4]).threshold("2-mmol")["power_w"] == 190


def test_one_high_reading_does_not_move_modified_dmax():
    plain, blip = (curve(range(100, 311, 30), [1, second, 1.1, 1.2, 1.5, 2.2, 4, 8]) for second in (1, 1.5))
    assert blip.modified_dmax_w() == pytest.approx(plain.modified_dmax_w(), abs=3)


def test_a_pasted_test_gives_zones_by_the_chosen_methods(owner, api, athlete):
    path = f"athletes/{athlete}/lactate-tests/"
    test = api.create(path, date="2025-02-01", table=f"Rest 0.9 60\n{LACTATE_STEPS}")
    assert test["thresholds"]["4-mmol"] == {"power_w": 260, "lactate_mmol_l": 4, "heart_rate_bpm": 170}
    form = {"date": "2025-02-01", "sport": "cycling", "first_method": "2-mmol", "second_method": "4-mmol"}
    shown = owner.browser.get(f"/lactate-tests/{test['id']}/edit/").context["form"]["steps"].value()
    assert owner.browser.post(f"/lactate-tests/{test['id']}/edit/", form | {"steps": shown}).status_code == 302
    assert api.read(f"lactate-tests/{test['id']}/")["steps"] == test["steps"]
    zones = api.call("post", f"lactate-tests/{test['id']}/zones/", status=200)
    assert (zones["date"], zones["power_zones_w"], zones["hr_zones_bpm"]) == ("2025-02-01", [220, 260], [155, 170])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"table": "100 1.0\n140 1.2"}, "4 to 40 steps"),
        ({"table": f"{LACTATE_STEPS}\n0 9.5 120"}, "Leave out recovery"),
        ({"table": "1 1.0\n2 1.2\n3 2.0\n4 4.0"}, "cannot be told apart"),
        ({"steps": [{"power_w": 100, "lactate_mmol_l": 99}]}, "Step 1: lactate"),
        ({}, "steps"),
    ],
)
def test_wrong_steps_are_named(api, athlete, body, cause):
    assert cause in str(
        api.call("post", f"athletes/{athlete}/lactate-tests/", {"date": "2025-02-01", **body}, status=400)
    )
