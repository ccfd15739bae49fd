from coaching.models.calendar import CheckIn, PlannedRide, Race
from coaching.models.feedback import Acknowledgement, Comment, Note, Review
from coaching.models.members import Delivery, Notice, Preferences, Rule

__all__ = [
    "Acknowledgement",
    "CheckIn",
    "Comment",
    "Delivery",
    "Note",
    "Notice",
    "PlannedRide",
    "Preferences",
    "Race",
    "Review",
    "Rule",
]
