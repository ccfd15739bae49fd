from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS

from athletes.api.base import HasRows, RowDetail, RowListCreate
from coaching import notes
from coaching.models import Note
from pulseline.teams.access import require


class NoteSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author_name", read_only=True)

    class Meta:
        model = Note
        fields = ["id", "athlete_id", "author", "text", "created_at"]


class Notes(HasRows):
    model, serializer_class = Note, NoteSerializer

    def rows(self) -> QuerySet[Note]:
        return notes.notes_for(self.actor)


class NoteList(Notes, RowListCreate):
    """Newest first. Not for the athlete, or a token that acts as them."""

    def authorise(self) -> None:
        super().authorise()
        require(notes.reads_notes(self.actor))

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = notes.add_note(self.actor, self.athlete, **serializer.validated_data)


class NoteDetail(Notes, RowDetail):
    """Its author or an owner can change it."""

    def authorise(self) -> None:
        super().authorise()
        require(self.request.method in SAFE_METHODS or notes.may_change_note(self.actor, self.row))
