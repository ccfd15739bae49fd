from athletes.models.athlete import Assignment, Athlete, AthleteRow, ModelledSport, Revocation
from athletes.models.lab import LabTest, LactateTest
from athletes.models.loads import DailyLoad, Standing, Usage
from athletes.models.profile import Estimate, Suggestion, Threshold, Weight, ZoneSet
from athletes.models.rides import Ride, RideCurves, Source
from athletes.models.uploads import FileResult, Outcome, Upload

__all__ = [
    "Assignment",
    "Athlete",
    "AthleteRow",
    "DailyLoad",
    "Estimate",
    "FileResult",
    "LabTest",
    "LactateTest",
    "ModelledSport",
    "Outcome",
    "Revocation",
    "Ride",
    "RideCurves",
    "Source",
    "Standing",
    "Suggestion",
    "Threshold",
    "Upload",
    "Usage",
    "Weight",
    "ZoneSet",
]
