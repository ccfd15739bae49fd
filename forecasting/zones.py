"""An athlete's heart-rate zones, for forecasts and plans."""

from django.core.exceptions import ValidationError

from athletes.metrics.zones import ASSUMED_RESTING_BPM
from athletes.profiles import HIGHEST_THRESHOLD_SHARE, Profile
from forecasting.methods.zones import HeartZones

NO_ZONES = "The athlete has no heart-rate zones yet. Give a threshold or maximum heart rate, or upload rides."


def heart_zones(profile: Profile) -> HeartZones | None:
    if not (bounds_bpm := profile.hr_zones.bounds):
        return None
    # Zones of one's own need no threshold. The last usually begins near it.
    threshold_bpm = profile.threshold_hr_bpm or bounds_bpm[-1]
    max_bpm = profile.max_hr_bpm or threshold_bpm / HIGHEST_THRESHOLD_SHARE
    return HeartZones(bounds_bpm, profile.resting_hr_bpm or ASSUMED_RESTING_BPM, threshold_bpm, max_bpm)


def zones_with(profile: Profile, number: int) -> HeartZones:
    """Refuses unless the athlete has a zone of this number."""
    if (zones := heart_zones(profile)) is None:
        raise ValidationError({"hr_zone": NO_ZONES})
    if not 1 <= number <= zones.count:
        raise ValidationError({"hr_zone": f"The athlete’s heart-rate zones count from 1 to {zones.count}."})
    return zones
