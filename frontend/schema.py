"""The OpenAPI document and its browsable page. Neither holds any team's data."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView


@cache
def _schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


class CachedGenerator(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _schema()


schema_view = SpectacularAPIView.as_view(generator_class=CachedGenerator)
docs_view = SpectacularSwaggerSplitView.as_view(url="/api/v1/schema/?format=json")
