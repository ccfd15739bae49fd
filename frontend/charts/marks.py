"""Races, illness and other events, drawn over a chart of days."""

from datetime import date, datetime, time, timedelta
from typing import Any

from athletes.models import Athlete
from coaching.models import CheckIn, Race
from frontend.charts.parts import ALERT, POWER, SECOND

HALF_A_DAY = timedelta(hours=12)
# More labels than this would cover each other.
MAX_LABELS = 8


def day_mark(day: date, text: str) -> dict[str, Any]:
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": POWER, "width": 1, "dash": "dash"}}
    label = {
        "text": text,
        "textposition": "end",
        "textangle": 0,
        "xanchor": "right",
        "yanchor": "top",
        "font": {"size": 11},
    }
    return line | {"x0": day, "x1": day, "label": label}


def race_marks(athlete: Athlete, since: date, until: date) -> list[dict[str, Any]]:
    races = list(Race.objects.filter(athlete=athlete, date__range=(since, until)).values_list("date", "priority"))
    return [
        day_mark(day, f"Race {priority}" if len(races) <= MAX_LABELS or priority == Race.Priority.A else "")
        for day, priority in races
    ]


def illness_marks(athlete: Athlete, since: date, until: date) -> list[dict[str, Any]]:
    marks = []
    for state, name, colour in (("ill", "Illness", ALERT), ("injured", "Injury", SECOND)):
        spells: list[list[date]] = []
        days = CheckIn.objects.filter(athlete=athlete, date__range=(since, until), **{state: True}).reverse()
        for day in days.values_list("date", flat=True):
            if spells and (day - spells[-1][1]).days == 1:
                spells[-1][1] = day
            else:
                spells.append([day, day])
        area = {"type": "rect", "layer": "below", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
        label = {"text": name, "textposition": "top center", "font": {"size": 11}}
        for first, last in ((datetime.combine(day, time.min) for day in spell) for spell in spells):
            marks.append(
                area | {"x0": first - HALF_A_DAY, "x1": last + HALF_A_DAY, "fillcolor": f"{colour}30", "label": label}
            )
    return marks
