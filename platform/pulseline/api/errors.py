from collections.abc import Mapping
from typing import Any

from django.core import exceptions as django_exceptions
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response


def explain_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    """Services raise Django's exceptions, so that pages and the API can share them."""
    if isinstance(error, django_exceptions.ValidationError):
        detail = serializers.as_serializer_error(error)
        error = exceptions.ValidationError(detail)
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    return views.exception_handler(error, dict(context))
