import uuid
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models

from pulseline.teams.scoping import TeamModel
from pulseline.time_zones import validate_time_zone


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email__iexact=username)

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_superuser=True)


class Units(models.TextChoices):
    METRIC = "metric", "Metric: km, m, kg, °C"
    IMPERIAL = "imperial", "Imperial: mi, ft, lb, °F"


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True, help_text="Shown beside your comments")
    units = models.CharField(max_length=8, choices=Units, default=Units.METRIC)
    time_zone = models.CharField(max_length=64, blank=True, validators=[validate_time_zone])
    is_active = models.BooleanField(default=True)
    # Whoever made the account typed its password, and nothing shows that the address is theirs.
    is_self_made = models.BooleanField(default=False, editable=False)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.email = self.email.lower()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        self.email = self.email.lower()

    @property
    def is_staff(self) -> bool:
        """The admin shows every team's data, so it is for operators alone."""
        return self.is_superuser


class Team(models.Model):
    name = models.CharField(max_length=100)
    # Random, so that two databases that share a storage never touch each other's files
    folder = models.UUIDField(default=uuid.uuid4, editable=False)
    is_demo = models.BooleanField(default=False, editable=False)
    is_suspended = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    OWNER = "owner"
    COACH = "coach"
    ANALYST = "analyst"
    ATHLETE = "athlete"


class Membership(TeamModel):
    assignments: "models.Manager[Any]"
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role)

    class Meta(TeamModel.Meta):
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_membership_per_team")]

    def __str__(self) -> str:
        return f"{self.user.email} ({self.role})"


class Token(TeamModel):
    """Acts as its maker, or, given an athlete, as that athlete for as long as its maker has access to them."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    athlete_id = models.BigIntegerField(null=True, blank=True)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True, help_text="Null for never")

    def __str__(self) -> str:
        return self.name


class Invitation(TeamModel):
    invited_by = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    email = models.EmailField(blank=True, help_text="If empty, whoever opens the link gives their own")
    role = models.CharField(max_length=10, choices=Role)
    # Its link is this, signed with the server's key.
    nonce = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    athlete_ids = models.JSONField(default=list, blank=True)
    expires_at = models.DateTimeField()
    email_due_at = models.DateTimeField(null=True, editable=False, db_index=True)
    emailed_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"{self.email or 'A link'} as {self.role}"

    @property
    def as_athlete_id(self) -> int | None:
        return self.athlete_ids[0] if self.role == Role.ATHLETE else None


class Action(models.TextChoices):
    CREATED = "created", "Created the team"
    INVITED = "invited", "Invited"
    WITHDREW = "withdrew", "Withdrew an invitation"
    JOINED = "joined", "Let in"
    CHANGED_ROLE = "changed_role", "Changed a role"
    REMOVED = "removed", "Removed a member"
    LEFT = "left", "Left"
    GAVE_ACCESS = "gave_access", "Gave access"
    ENDED_ACCESS = "ended_access", "Ended access"
    REVOKED = "revoked", "Revoked access"
    RESTORED = "restored", "Restored access"
    MADE_TOKEN = "made_token", "Made a token"
    REVOKED_TOKEN = "revoked_token", "Revoked a token"
    ARCHIVED = "archived", "Archived"
    UNARCHIVED = "unarchived", "Brought back"
    EXPORTED = "exported", "Exported"
    ERASED = "erased", "Erased"
    SUSPENDED = "suspended", "Suspended the team"
    RESUMED = "resumed", "Resumed the team"
    RESET_SIGN_IN = "reset_sign_in", "Reset a sign-in"
    EDITED = "edited", "Edited in the admin"
    DELETED = "deleted", "Deleted in the admin"


class AuditEntry(TeamModel):
    """People are named by address, so that an entry outlasts their account. Athletes are named only by id."""

    created_at = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=15, choices=Action)
    by_email = models.EmailField(blank=True)
    by_role = models.CharField(max_length=15, help_text="A role, operator, or athlete_token")
    email = models.EmailField(blank=True, help_text="Of the person whom it concerns")
    role = models.CharField(max_length=10, choices=Role, blank=True)
    earlier_role = models.CharField(max_length=10, choices=Role, blank=True)
    athlete_id = models.BigIntegerField(null=True, db_index=True)
    row = models.CharField(max_length=60, blank=True, help_text="What an operator edited or deleted")

    class Meta(TeamModel.Meta):
        ordering = ["-pk"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return self.get_action_display()
