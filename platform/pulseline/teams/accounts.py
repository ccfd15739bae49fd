from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from pulseline.data_folder import last_address
from pulseline.teams.models import User


class InvitationOnlyAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False


def absolute_url(path: str) -> str:
    return (settings.PUBLIC_URL or last_address(settings.DATA_FOLDER)) + path


def password_link(user: User) -> str:
    """Works once, within three days."""
    key = default_token_generator.make_token(user)
    return absolute_url(reverse("account_reset_password_from_key", args=[user_pk_to_url_str(user), key]))
