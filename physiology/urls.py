from django.urls import path

from physiology import api
from physiology.drift import api as drift
from physiology.oxygen import api as oxygen

urlpatterns = [
    path("athletes/<int:pk>/drift/", drift.DriftList.as_view()),
    path("athletes/<int:pk>/drift-trend/", drift.DriftTrend.as_view()),
    path("athletes/<int:pk>/live-drift/", drift.LiveDrift.as_view()),
    path("athletes/<int:pk>/derived-zones/", drift.DerivedZones.as_view()),
    path("athletes/<int:pk>/calculator/", drift.Calculator.as_view()),
    path("rides/<int:pk>/drift/", drift.RideDriftView.as_view()),
    path("athletes/<int:pk>/models/", api.PersonalModelList.as_view()),
    path("athletes/<int:pk>/gas-exchange/", oxygen.GasExchange.as_view()),
    path("athletes/<int:pk>/gas-models/", oxygen.GasModelList.as_view()),
    path("athletes/<int:pk>/vo2max/", oxygen.Vo2maxList.as_view()),
    path("rides/<int:pk>/oxygen/", oxygen.RideOxygenView.as_view()),
]
