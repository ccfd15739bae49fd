from django.urls import path

from physiology import api
from physiology.drift import api as drift

urlpatterns = [
    path("athletes/<int:pk>/drift/", drift.DriftList.as_view()),
    path("athletes/<int:pk>/drift-trend/", drift.DriftTrend.as_view()),
    path("athletes/<int:pk>/live-drift/", drift.LiveDrift.as_view()),
    path("athletes/<int:pk>/derived-zones/", drift.DerivedZones.as_view()),
    path("athletes/<int:pk>/calculator/", drift.Calculator.as_view()),
    path("rides/<int:pk>/drift/", drift.RideDriftView.as_view()),
    path("athletes/<int:pk>/models/", api.PersonalModelList.as_view()),
    path("athletes/<int:pk>/gas-exchange/", api.GasExchange.as_view()),
]
