"""Secrets that must be read back, such as an authenticator's key. The database alone does not reveal them."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str:
    return _cipher().decrypt(stored).decode()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("stored secrets", "", algorithm="sha256").digest()))
