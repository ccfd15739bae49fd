from datetime import timedelta

import numpy as np
from django.utils import timezone

from athletes.models import Athlete
from coaching.roster import Need, roster
from tests.support import files
from tests.support.teams import run_jobs

TODAY = (timezone.now().date() - files.FIRST_START.date()).days


def rider(api, name, offsets_bpm, ended_days_ago=1, minutes=80):
    days = range(TODAY - ended_days_ago - len(offsets_bpm) + 1, TODAY)
    rides = {f"{day}.csv": files.ride(day, minutes, bpm) for day, bpm in zip(days, offsets_bpm, strict=False)}
    return api.upload(api.add_athlete(name), files.zipped(rides))["ride_ids"]


def test_the_roster_is_sorted_by_need_and_says_why(owner, api):
    rider(api, "A steady", [0] * 12)
    rider(api, "B silent", [0] * 9 + [12] * 3, ended_days_ago=10)
    rider(api, "C ill", [0] * 9 + [12] * 3)
    misdated = api.upload(api.results("athletes/")[-1]["id"], files.ride(TODAY + 3000))
    assert "in the future" in misdated["message"]
    with owner.scope():
        ill, silent, steady = roster(Athlete.objects.all())
    assert [entry.need for entry in (ill, silent, steady)] == [Need.HIGH, Need.SILENT, Need.NORMAL]
    assert "bpm above normal" in ill.reason
    assert "10 days" in silent.reason
    assert (steady.last_ride, silent.week_s) == (timezone.now().date() - timedelta(days=1), 0)


def test_a_low_heart_rate_is_read_with_the_effort_and_the_power_meter(owner, api):
    ride_ids = rider(api, "Low", [0] * 9 + [-12] * 3)

    def after(rides, **values):
        for ride in rides:
            api.change(f"rides/{ride}/", **values)
        run_jobs(["default"])
        with owner.scope():
            (entry,) = roster(Athlete.objects.all())
        assert api.results(f"athletes/{entry.athlete.pk}/drift/")[0]["reason"] == entry.reason
        return entry.need, entry.reason.rpartition(". ")[2]

    assert after([]) == (Need.LOW, "Fitter, or overreached? Ask how it felt.")
    assert after(ride_ids, perceived_effort=5)[0] == Need.FITTER
    need, advice = after(ride_ids[-3:], perceived_effort=8)
    assert (need, "overreaching" in advice) == (Need.OVERREACHED, True)
    need, advice = after(ride_ids[-3:], perceived_effort=5, power_meter="New pedals")
    assert (need, "new power meter" in advice) == (Need.LOW, True)


def test_only_a_fall_that_has_been_coming_counts_as_fitness(owner, api):
    rider(api, "Gradual", [*np.linspace(0, -12, 47), -17, -17, -17], minutes=40)
    rider(api, "Sudden", [0] * 38 + [-12] * 12, minutes=40)
    with owner.scope():
        sudden, gradual = roster(Athlete.objects.all())
    assert (sudden.athlete.name, sudden.need, gradual.need) == ("Sudden", Need.LOW, Need.FITTER)
    assert "It continues a fall" in gradual.reason


def test_more_athletes_take_no_more_queries(owner, api, django_assert_max_num_queries):
    for number in range(20):
        api.add_athlete(f"Rider {number}", ftp_w=200)
    for request in (lambda: owner.browser.get("/"), lambda: api.get("/api/v1/athletes/")):
        with django_assert_max_num_queries(8):
            assert request().status_code == 200
