"""The demo's simulated athletes, and the months of training that each has behind them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np

from coaching.simulator.body import Body
from coaching.simulator.recordings import Protocol, Workout, lab_test_csv, ride_csv

SEASON_DAYS, CHECK_IN_DAYS = 120, 60
DAILY_SD_BPM = 2.0
ILLNESS_BPM, ILLNESS_DAYS = 11, 7
# Days before the end of a week that finishes yesterday: (workout, minutes)
WEEK: dict[int, tuple[Workout, int]] = {
    0: ("endurance", 75),
    1: ("intervals", 60),
    3: ("tempo", 70),
    4: ("recovery", 45),
    5: ("endurance", 130),
}
LAB_DAYS_AGO: dict[Protocol, int] = {"ramp": 45, "steps": 38}


@dataclass(frozen=True)
class Story:
    name: str
    sex: str
    age_years: int
    body: Body
    has_lab_tests: bool = False
    falls_ill: bool = False
    # Threshold power gained over the season, mostly in its second half
    gain_share: float = 0.0
    silent_days: int = 0
    has_hot_days: bool = False
    group: str = "Road"
    had_a_cold_days_ago: tuple[int, ...] = ()
    races_in_days: int | None = None

    def illness_on(self, days_ago: int) -> float:
        """From 0 to 1."""
        return self.falls_ill * min(max((ILLNESS_DAYS - days_ago) / 3, 0), 1)

    def body_on(self, days_ago: int) -> Body:
        return replace(self.body, ftp_w=self.body.ftp_w * (1 + self.gain_share * (1 - days_ago / SEASON_DAYS) ** 3))


STORIES = (
    Story(
        "Sim Climber",
        "female",
        27,
        Body(54, 245, 44, 194, 9.9),
        has_lab_tests=True,
        had_a_cold_days_ago=(40, 41, 42, 43),
        races_in_days=12,
    ),
    Story("Sim Rouleur", "male", 31, Body(78, 340, 42, 186), has_lab_tests=True, falls_ill=True, races_in_days=12),
    Story("Sim Junior", "male", 18, Body(64, 230, 52, 203, 10.6), has_lab_tests=True, gain_share=0.17),
    Story("Sim Commuter", "female", 42, Body(66, 175, 58, 180), silent_days=12, group="Amateurs"),
    Story("Sim Sprinter", "male", 25, Body(84, 305, 50, 196, 10.8), has_lab_tests=True),
    Story("Sim Time Triallist", "female", 34, Body(63, 270, 45, 184), races_in_days=5),
    Story("Sim Veteran", "male", 58, Body(75, 235, 51, 167), group="Amateurs"),
    Story(
        "Sim Gravel Rider", "female", 30, Body(60, 210, 53, 190), has_hot_days=True, group="Amateurs", races_in_days=19
    ),
)


def season_rides(story: Story, today: date, rng: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    for days_ago in range(SEASON_DAYS, story.silent_days, -1):
        planned = WEEK.get((days_ago - 1) % 7)
        if planned is None or (days_ago > ILLNESS_DAYS and rng.random() < 0.12):
            continue
        (workout, minutes), day = planned, today - timedelta(days=days_ago)
        start = datetime.combine(day, time(int(rng.integers(7, 18)), int(rng.integers(60))), UTC)
        illness_bpm = ILLNESS_BPM * story.illness_on(days_ago)
        duration_s, offset_bpm = int(60 * minutes * rng.uniform(0.8, 1.2)), illness_bpm + rng.normal(0, DAILY_SD_BPM)
        temperature_c = 22 + 9 * np.sin(days_ago / 5) + rng.normal(0, 2) if story.has_hot_days else None
        content = ride_csv(
            story.body_on(days_ago), start, workout, duration_s, offset_bpm, rng, temperature_c, has_route=True
        )
        yield f"simulated-{day}-{workout}.csv", content


def season_lab_tests(story: Story, today: date, rng: np.random.Generator) -> Iterator[tuple[date, Protocol, bytes]]:
    for protocol, days_ago in LAB_DAYS_AGO.items() if story.has_lab_tests else ():
        yield today - timedelta(days=days_ago), protocol, lab_test_csv(story.body_on(days_ago), protocol, rng)


def season_mornings(story: Story, today: date, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    for days_ago in range(CHECK_IN_DAYS, story.silent_days, -1):
        illness, (sleep, heart, variability) = story.illness_on(days_ago), rng.standard_normal(3).tolist()
        yield {
            "date": today - timedelta(days=days_ago),
            "sleep_h": round(7.6 + 0.5 * sleep - illness, 1),
            "resting_hr_bpm": round(story.body.resting_hr_bpm + 1.5 * heart + 9 * illness),
            "hrv_ms": round((110 - story.age_years) * (1 + 0.06 * variability - 0.3 * illness)),
            "ill": days_ago in story.had_a_cold_days_ago,
            "resting": (days_ago - 1) % 7 not in WEEK,
        }
