from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from pulseline.jobs.sweep import workers_are_up


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        problem = None if workers_are_up() else "No worker has run the scheduled sweep lately."
    except DatabaseError:
        problem = "The database does not answer."
    return JsonResponse({"problem": problem}, status=503 if problem else 200)
