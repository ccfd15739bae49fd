from django.urls import path

from athletes import duplicates
from athletes.api import files, jobs, profile, rides, team, trends
from athletes.models import Suggestion

urlpatterns = [
    path("athletes/", profile.AthleteList.as_view()),
    path("athletes/<int:pk>/", profile.AthleteDetail.as_view()),
    path("athletes/<int:pk>/weights/", profile.WeightList.as_view()),
    path("athletes/<int:pk>/thresholds/", profile.ThresholdList.as_view()),
    path("athletes/<int:pk>/zones/", profile.ZoneSetList.as_view()),
    path("athletes/<int:pk>/uploads/", files.UploadList.as_view()),
    path("athletes/<int:pk>/jobs/", jobs.JobList.as_view()),
    path("athletes/<int:pk>/tokens/", team.AthleteTokens.as_view()),
    path("athletes/<int:pk>/fitness/", trends.FitnessList.as_view()),
    path("athletes/<int:pk>/power-curve/", trends.PowerCurve.as_view()),
    path("athletes/<int:pk>/critical-power/", trends.CriticalPower.as_view()),
    path("athletes/<int:pk>/time-in-zones/", trends.TimeInZones.as_view()),
    path("athletes/<int:pk>/suggestions/", trends.SuggestionList.as_view()),
    path("suggestions/<int:pk>/accept/", trends.SuggestionDecision.as_view(decision=Suggestion.Decision.ACCEPTED)),
    path("suggestions/<int:pk>/reject/", trends.SuggestionDecision.as_view(decision=Suggestion.Decision.REJECTED)),
    path("weights/<int:pk>/", profile.WeightDetail.as_view()),
    path("thresholds/<int:pk>/", profile.ThresholdDetail.as_view()),
    path("zones/<int:pk>/", profile.ZoneSetDetail.as_view()),
    path("uploads/<int:pk>/", files.UploadDetail.as_view()),
    path("uploads/<int:pk>/files/", files.FileResultList.as_view()),
    path("rides/<int:pk>/laps/", rides.LapList.as_view()),
    path("rides/<int:pk>/power-curve/", rides.RidePowerCurve.as_view()),
    path("rides/<int:pk>/original/", files.RideOriginal.as_view()),
    path("sources/<int:pk>/original/", files.SourceOriginal.as_view(), name="source-original"),
    path("sources/<int:pk>/use/", rides.SourceChange.as_view(change=duplicates.prefer)),
    path("sources/<int:pk>/separate/", rides.SourceChange.as_view(change=duplicates.separate)),
    path("lab-tests/<int:pk>/original/", files.LabTestOriginal.as_view(), name="lab-test-original"),
    path("jobs/<int:pk>/retry/", jobs.JobRetry.as_view()),
    path("members/", team.MemberList.as_view()),
    path("members/<int:pk>/", team.MemberDetail.as_view()),
    path("invitations/", team.InvitationList.as_view()),
    path("invitations/<int:pk>/", team.InvitationDetail.as_view()),
    path("tokens/", team.TokenList.as_view()),
    path("tokens/<int:pk>/", team.TokenDetail.as_view()),
]
