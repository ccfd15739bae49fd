from django.urls import path

from forecasting import api
from forecasting.pacing import api as pacing

urlpatterns = [
    path("athletes/<int:pk>/forecast/", api.Forecast.as_view()),
    path("athletes/<int:pk>/pacing-plans/", pacing.PlanList.as_view()),
    path("pacing-plans/<int:pk>/", pacing.PlanDetail.as_view()),
    path("pacing-plans/<int:pk>/zone/", pacing.PlanByZone.as_view()),
    path("pacing-plans/<int:pk>/estimate/", pacing.PlanEstimate.as_view()),
    path("pacing-plans/<int:pk>/splits/", pacing.PlanSplits.as_view()),
    path("pacing-plans/<int:pk>/streams/", pacing.PlanStreams.as_view()),
    path("pacing-plans/<int:pk>/zwo/", pacing.PlanZwo.as_view()),
]
