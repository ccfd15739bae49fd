from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from athletes import services
from athletes.access import get_athlete, get_row
from coaching import notes
from coaching.models import Note
from frontend.coaching_forms import NoteForm
from frontend.pages.base import PageRequest, confirm_page, form_page, page, posted, submit
from pulseline.teams.access import require

NOTES_PER_PAGE = 30


@page
def notes_page(request: PageRequest, pk: int) -> HttpResponse:
    athlete, form = get_athlete(request.actor, pk, write=request.method == "POST"), NoteForm(*posted(request))
    require(notes.reads_notes(request.actor))
    if submit(form, lambda values: notes.add_note(request.actor, athlete, **values)):
        return redirect("notes", pk)
    shown = Paginator(notes.notes_for(request.actor).filter(athlete=athlete), NOTES_PER_PAGE)
    context = {"athlete": athlete, "form": form, "notes": shown.get_page(request.GET.get("page"))}
    return render(request, "pages/notes.html", context)


@page
def edit_note(request: PageRequest, pk: int) -> HttpResponse:
    note = _note(request, pk)
    form, back = NoteForm(*posted(request), initial={"text": note.text}), reverse("notes", args=[note.athlete_id])
    removal = reverse("note-delete", args=[pk])
    return form_page(
        request, form, lambda values: services.edit(note, values), back=back, title="Edit the note", removal=removal
    )


@page
def delete_note(request: PageRequest, pk: int) -> HttpResponse:
    note = _note(request, pk)
    back = reverse("notes", args=[note.athlete_id])
    return confirm_page(request, lambda: services.delete(note), back=back, title="Delete this note?", text=note.text)


def _note(request: PageRequest, pk: int) -> Note:
    note = get_row(request.actor, notes.notes_for(request.actor), pk, write=True)
    require(notes.may_change_note(request.actor, note))
    return note
