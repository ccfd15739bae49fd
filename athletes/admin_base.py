"""The admin's lists of athletes' rows, some of which run to hundreds of thousands."""

import re
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model, Q, QuerySet
from django.forms.models import ModelForm, construct_instance
from django.http import HttpRequest

from athletes import services
from athletes.models import Athlete
from pulseline.teams.admin import ComputedRowAdmin, TeamRowAdmin
from pulseline.teams.scoping import team_scope


class WholeRowForm(ModelForm):
    def clean(self) -> None:
        """Django skips a constraint that involves a read-only field, and each of ours involves the athlete."""
        if not self.errors:
            construct_instance(self, self.instance).validate_constraints()


class IdsFirst(Paginator):
    """An index is enough to find a page's ids, where sorting whole rows would read the table."""

    def page(self, number: Any) -> Any:
        page: Any = super().page(number)
        rows: Any = self.object_list
        ids = list(page.object_list.values_list("pk", flat=True))
        page.object_list = (
            rows.model.objects.filter(pk__in=ids)
            .order_by(*rows.query.order_by)
            .prefetch_related(*rows._prefetch_related_lookups)
        )
        return page


class OwnedRowAdmin(TeamRowAdmin):
    """Searches and filters go through the athlete, since these tables have no index on the team."""

    athlete_path = "athlete"
    filters: Any = ()
    # Searched in every row, so only for small tables
    texts: tuple[str, ...] = ()
    # With a join, the database would sort the whole table to show one page.
    list_select_related = ()
    paginator = IdsFirst

    def __init_subclass__(cls) -> None:
        cls.list_filter = [*cls.filters, f"{cls.athlete_path}__team"]
        cls.search_help_text = f"An athlete’s or a team’s name, {''.join(f'{one}, ' for one in cls.texts)}or an id"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        shown = [field.name for field in self.opts.fields if field.is_relation and field.name in self.list_display]
        return (
            super()
            .get_queryset(request)
            .prefetch_related(*(f"{one}__user" if one == "membership" else one for one in shown))
        )

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Any], term: str) -> tuple[QuerySet[Any], bool]:
        if not (term := term.replace("\0", "").strip()):
            return rows, False
        if re.fullmatch("[0-9]{1,18}", term) and (numbered := rows.filter(pk=int(term))).exists():
            return numbered, False
        athletes = Athlete.objects.filter(Q(name__icontains=term) | Q(team__name__icontains=term))
        lookups = {f"{self.athlete_path}__in": athletes, **{f"{name}__icontains": term for name in self.texts}}
        return rows.filter(Q(*lookups.items(), _connector=Q.OR)), False

    def athlete_id_of(self, row: Any) -> int | None:
        owner, _, _ = self.athlete_path.rpartition("__")
        return (getattr(row, owner) if owner else row).athlete_id


class ResultAdmin(OwnedRowAdmin, ComputedRowAdmin):
    pass


class AthleteDataAdmin(OwnedRowAdmin):
    """Saves and deletes through the services, so that results follow."""

    form = WholeRowForm

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        with team_scope(obj.team_id):
            services.save(obj)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        with team_scope(obj.team_id):
            services.delete(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Model]) -> None:
        for row in queryset:
            self.delete_model(request, row)


def register(model: type[Model], base: type[OwnedRowAdmin], *columns: str, **options: Any) -> None:
    admin.site.register(model, base, list_display=columns, **options)
