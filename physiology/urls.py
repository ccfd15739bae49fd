from django.urls import path

from physiology import api

urlpatterns = [
    path("athletes/<int:pk>/drift/", api.DriftList.as_view()),
    path("athletes/<int:pk>/models/", api.PersonalModelList.as_view()),
    path("athletes/<int:pk>/gas-exchange/", api.GasExchange.as_view()),
]
