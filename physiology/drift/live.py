"""A ride in progress. The latest that an app has sent is kept for a while, so that a coach can follow it."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from athletes import services
from athletes.models import Athlete
from athletes.recordings.columnar import dump_samples, load_samples
from athletes.recordings.samples import Samples
from physiology.drift.analysis import Analysis, Figures
from physiology.methods.drift.terms import OWN
from physiology.models import LiveRide
from pulseline.jobs.running import Lease
from pulseline.teams.locking import team_transaction

LASTS = timedelta(hours=1)
RECENT_S = 300


def receive(athlete: Athlete, samples: Samples, *, sport: str, indoor: bool) -> LiveRide:
    values = {"sport": sport, "indoor": indoor, "received_at": timezone.now(), "samples": dump_samples(samples)}
    with team_transaction():
        services.reload(athlete)
        return LiveRide.objects.update_or_create(values, athlete=athlete)[0]


def in_progress(athlete: Athlete) -> QuerySet[LiveRide]:
    return LiveRide.objects.filter(athlete=athlete, received_at__gt=timezone.now() - LASTS)


def forget_ended(lease: Lease) -> None:
    ended = LiveRide.objects.filter(athlete_id=lease.job.athlete_id, received_at__lte=timezone.now() - LASTS)
    if ended.exists():
        with lease.commit():
            ended.delete()


def analysis_of(ride: LiveRide, model: str = OWN.name) -> Analysis:
    samples = load_samples(bytes(ride.samples))
    start = ride.received_at - timedelta(seconds=int(samples.time_s[-1] - samples.time_s[0]))
    return Analysis(ride.athlete, ride.sport, start, ride.indoor, samples, model, is_live=True)


def state(ride: LiveRide | None, model: str = OWN.name) -> dict[str, Any]:
    """The ride's figures so far, and the heart rate at its last sample."""
    if ride is None:
        return asdict(Figures(model, "No ride is in progress."))
    analysis = analysis_of(ride, model)
    samples, figures, streams = analysis.samples, analysis.figures(), analysis.streams()._asdict()
    residual_bpm = streams.pop("residual_bpm")
    recent_bpm = residual_bpm[(samples.time_s > samples.time_s[-1] - RECENT_S) & np.isfinite(residual_bpm)]
    streams["heart_rate_bpm"] = samples["heart_rate_bpm"]
    return {
        **asdict(figures),
        **{name: float(bpm[-1]) if np.isfinite(bpm[-1]) else None for name, bpm in streams.items()},
        "recent_drift_bpm": float(recent_bpm.mean()) if len(recent_bpm) and not figures.is_fault else None,
        "received_at": ride.received_at,
        "indoor": ride.indoor,
        "timer_s": len(samples),
    }
