"""Keeping a ride's stored figures in step with its samples."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F

from athletes.metrics.bests import best_mean, dump_curves, power_curves
from athletes.metrics.estimates import MAX_HR_EFFORT_S, THRESHOLD_EFFORT_S
from athletes.metrics.summary import ride_summary
from athletes.metrics.zones import dump_distribution
from athletes.models import Ride, RideCurves, Source
from athletes.recordings.samples import Samples


@dataclass(frozen=True)
class Measured:
    figures: dict[str, Any]
    curves: dict[str, Any]

    @classmethod
    def of(cls, samples: Samples) -> "Measured":
        curves = {
            "best_20_min_bpm": best_mean(samples, "heart_rate_bpm", THRESHOLD_EFFORT_S),
            "best_30_s_bpm": best_mean(samples, "heart_rate_bpm", MAX_HR_EFFORT_S),
            "power_curves": dump_curves(power_curves(samples)),
            "hr_distribution": dump_distribution(samples["heart_rate_bpm"]),
            "power_distribution": dump_distribution(samples["power_w"]),
        }
        return cls(ride_summary(samples), curves)


def adopt(ride: Ride, source: Source, measured: Measured | None = None) -> RideCurves:
    """Make the source the one in use. The caller saves the ride, then the curves that are returned."""
    ride.samples_name, ride.start_time = str(source.samples_file.name), source.start_time
    ride.lap_starts_s = source.lap_starts_s
    if not (measured and ride.use_heart_rate and ride.use_power):
        measured = Measured.of(ride.samples())
    vars(ride).update(measured.figures, revision=ride.revision + 1)
    ride.distance_m = ride.distance_m or source.stated_distance_m
    return RideCurves(ride=ride, **measured.curves)


def follow_edit(ride: Ride) -> None:
    """Call this just before an edited ride is saved."""
    if ride.is_manual:
        return
    stored, sources = Ride.objects.get(pk=ride.pk), Source.objects.filter(ride=ride)
    # The admin saves a whole row that it read earlier, perhaps before a richer recording arrived.
    vars(ride).update(
        {field.attname: getattr(stored, field.attname) for field in Ride._meta.fields if not field.editable}
    )
    if shift := ride.start_time - stored.start_time:
        sources.update(start_time=F("start_time") + shift, end_time=F("end_time") + shift)
    if (ride.use_heart_rate, ride.use_power) != (stored.use_heart_rate, stored.use_power):
        adopt(ride, sources.get(samples_file=ride.samples_name)).save()
