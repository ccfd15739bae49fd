"""Comments and reviews."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from athletes.api.base import OwnRow, RowListCreate, RowReadDelete, RowView
from athletes.models import Ride
from coaching import feedback
from coaching.models import Comment, Review
from pulseline.api.export import JSON_OR_CSV


class CommentSerializer(serializers.ModelSerializer):
    ride_id = OwnRow(Ride, source="ride")
    author = serializers.CharField(source="author_name", read_only=True)

    class Meta:
        model = Comment
        fields = ["id", "athlete_id", "ride_id", "author", "from_athlete", "text", "created_at", "is_waiting"]


class CommentList(RowListCreate):
    """Newest first, those on rides included."""

    model, serializer_class = Comment, CommentSerializer

    def rows(self) -> QuerySet[Comment]:
        return feedback.comments()

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = feedback.add_comment(self.actor, self.athlete, **serializer.validated_data)


class RideComments(mixins.ListModelMixin, RowView):
    """Newest first."""

    model, serializer_class, renderer_classes = Ride, CommentSerializer, JSON_OR_CSV

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any]:
        return feedback.comments().filter(ride=self.row)

    def get(self, request: Request, pk: int) -> Response:
        return self.list(request)


class CommentDetail(RowReadDelete):
    model, serializer_class = Comment, CommentSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Your own, or as an owner any."""
        feedback.delete_comment(self.actor, self.row)
        return Response(status=204)


class ReviewSerializer(serializers.Serializer):
    reviewed_at = serializers.DateTimeField(allow_null=True)


class RideReview(RowView):
    model, serializer_class = Ride, ReviewSerializer

    def get(self, request: Request, pk: int) -> Response:
        reviewed_at = Review.objects.filter(ride=self.row).values_list("created_at", flat=True).first()
        return Response(ReviewSerializer({"reviewed_at": reviewed_at}).data)

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        feedback.set_reviewed(self.actor, self.row)
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        feedback.set_reviewed(self.actor, self.row, is_reviewed=False)
        return Response(status=204)
