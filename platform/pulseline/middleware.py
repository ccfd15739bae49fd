from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

from pulseline.teams.scoping import all_teams

View = Callable[[HttpRequest], HttpResponse]


def limit_request_size(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if int(request.META.get("CONTENT_LENGTH") or 0) > settings.MAX_UPLOAD_BYTES:
            detail = f"The upload is larger than the limit of {settings.MAX_UPLOAD_BYTES >> 20:,} MB."
            return JsonResponse({"detail": detail}, status=413)
        return get_response(request)

    return middleware


def unscope_admin(get_response: View) -> View:
    """Operators see every team in the admin. Its templates run queries, so this wraps the rendering too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/admin/") and request.user.is_staff:
            with all_teams():
                return get_response(request)
        return get_response(request)

    return middleware
