from django.urls import path

from forecasting import api

urlpatterns = [path("athletes/<int:pk>/forecast/", api.Forecast.as_view())]
