from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.signals import password_reset
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.dispatch import receiver
from django.http import HttpRequest
from django.urls import reverse

from pulseline import encryption
from pulseline.data_folder import last_address
from pulseline.teams.access import memberships_of
from pulseline.teams.models import User
from pulseline.teams.scoping import all_teams


class InvitationOnlyAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False


class TwoFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)


def create_account(*, email: str, password: str, **fields: str) -> User:
    try:
        with transaction.atomic():
            return User.objects.create_user(email, password, is_self_made=True, **fields)
    except IntegrityError as error:
        raise ValidationError("This address already has an account. Sign in first.") from error


@receiver(password_reset)
def trust_address(*, user: User, **_: Any) -> None:
    """The link came by email or from the operator, and the reset has ended every earlier sign-in."""
    User.objects.filter(pk=user.pk).update(is_self_made=False)


def is_unused(user: User) -> bool:
    return not (user.is_staff or memberships_of(user).exists())


@transaction.atomic
def delete_account(user: User) -> None:
    if not is_unused(user):
        raise ValidationError("Only an account that is in no team, and is not an operator’s, can be deleted.")
    LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=user.pk).delete()
    with all_teams():
        user.delete()


def end_two_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()


def absolute_url(path: str) -> str:
    return (settings.PUBLIC_URL or last_address(settings.DATA_FOLDER)) + path


def password_link(user: User) -> str:
    """Works once, within three days."""
    key = default_token_generator.make_token(user)
    return absolute_url(reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key]))
