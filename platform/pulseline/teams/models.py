import uuid
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models

from pulseline.teams.scoping import TeamModel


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


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    # Whoever opened the invitation chose the password, and nothing shows that the address is theirs.
    joined_by_invitation = models.BooleanField(default=False, editable=False)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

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
        return f"{self.user} ({self.role})"


class Token(TeamModel):
    """Acts as its maker, or, given an athlete, as that athlete for as long as its maker has access to them."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    athlete_id = models.BigIntegerField(null=True, blank=True)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Invitation(TeamModel):
    invited_by = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    athlete_ids = models.JSONField(default=list, blank=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.email} as {self.role}"
