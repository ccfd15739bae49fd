"""The forecast against what happened: along a ride, from one of its moments, and on held-out rides."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from athletes.models import Athlete, Ride
from athletes.profiles import ride_profile
from forecasting.methods.serving import replay_bpm, replayed_outlook
from forecasting.methods.steps import HEADLINE_HORIZON_S, HORIZONS_S, STEP_S
from forecasting.services import latest_model, served
from frontend.charts.parts import ALERT, HEART, MODEL, OXYGEN, POWER, Figure, Timeline, band, dots, figure, line
from frontend.charts.zones import with_zones

AROUND_S = max(HORIZONS_S)


class Replay(NamedTuple):
    horizon_s: int = HEADLINE_HORIZON_S
    planned: bool = False
    # The moment, in minutes of recording
    minute: int = 0


def along_figure(ride: Ride, replay: Replay) -> Figure:
    samples, network = ride.samples(), served(ride.athlete, ride.sport).network
    timeline = Timeline(samples, finest_step_s=STEP_S)
    rows, forecasts_bpm = replay_bpm(
        network, samples, ride.sport, replay.horizon_s, planned=replay.planned, every_s=timeline.step_s
    )
    low, middle, high = (timeline.thin(values, rows) for values in forecasts_bpm.T)
    traces = [
        band("80% band", timeline.minutes, low, high, MODEL),
        line("Forecast", timeline.minutes, middle, MODEL),
        line("Heart rate", timeline.minutes, heart_bpm := timeline.thin(samples["heart_rate_bpm"]), HEART),
    ]
    return with_zones(figure(traces, timeline.title, "bpm"), ride_profile(ride).hr_zones, np.r_[low, high, heart_bpm])


def moment_figure(ride: Ride, replay: Replay) -> Figure:
    samples, network = ride.samples(), served(ride.athlete, ride.sport).network
    row = min(60 * replay.minute, len(samples) - 1)
    now_s, outlook = (
        samples.timeline_index[row],
        replayed_outlook(network, samples, ride.sport, row, planned=replay.planned),
    )
    low, middle, high = np.vstack([np.full(3, outlook.current_bpm), outlook.forecast_bpm]).round(1).T.copy()
    heart_bpm = np.pad(samples.on_timeline("heart_rate_bpm"), AROUND_S, constant_values=np.nan)
    heart_bpm = heart_bpm[now_s : now_s + 2 * AROUND_S + 1 : STEP_S].round()
    minutes = (np.arange(-AROUND_S, AROUND_S + 1, STEP_S) / 60).round(2)
    ahead = [horizon_s / 60 for horizon_s in (0, *HORIZONS_S)]
    traces = [
        band("80% band", ahead, low, high, MODEL),
        line("Forecast", ahead, middle, MODEL),
        line("Heart rate", minutes, heart_bpm, HEART),
        dots("Now", [0], middle[:1], ALERT, size=9, showlegend=False),
    ]
    plain = figure(traces, f"minutes from minute {row // 60}", "bpm", xaxis={"zeroline": True}, uirevision=row + 1)
    return with_zones(plain, ride_profile(ride).hr_zones, np.r_[low, high, heart_bpm])


def errors_figure(sport: str, athlete: Athlete) -> Figure:
    errors_bpm = model.details if (model := latest_model(athlete, sport)) else {}
    minutes = [horizon_s / 60 for horizon_s in HORIZONS_S]
    traces = [
        line("Stays as it is", minutes, errors_bpm.get("persistence"), POWER, dash="dot"),
        line("Population", minutes, errors_bpm.get("population"), OXYGEN, dash="dash"),
        line("Personal", minutes, errors_bpm.get("personal"), MODEL, mode="lines+markers"),
    ]
    if any(planned_bpm := errors_bpm.get("planned", [])):
        traces.append(line("With a plan", minutes, planned_bpm, HEART, dash="dashdot"))
    return figure(traces, "minutes ahead", "mean error, bpm", yaxis={"rangemode": "tozero"})


REPLAY_CHARTS: dict[str, Callable[[Ride, Replay], Figure]] = {"along": along_figure, "moment": moment_figure}
