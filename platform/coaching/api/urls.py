from django.urls import path

from coaching.api import calendar, feedback, members, notes, roster, transfer

urlpatterns = [
    path("roster/", roster.Roster.as_view()),
    path("race-board/", roster.RaceBoard.as_view()),
    path("athletes/<int:pk>/acknowledgement/", roster.Acknowledging.as_view()),
    path("athletes/<int:pk>/check-ins/", calendar.CheckInList.as_view()),
    path("athletes/<int:pk>/races/", calendar.RaceList.as_view()),
    path("athletes/<int:pk>/planned-rides/", calendar.PlannedRideList.as_view()),
    path("athletes/<int:pk>/calendar/", calendar.Calendar.as_view()),
    path("athletes/<int:pk>/projection/", calendar.Projection.as_view()),
    path("check-ins/<int:pk>/", calendar.CheckInDetail.as_view()),
    path("races/<int:pk>/", calendar.RaceDetail.as_view()),
    path("planned-rides/<int:pk>/", calendar.PlannedRideDetail.as_view()),
    path("planned-rides/<int:pk>/zwo/", calendar.PlannedRideZwo.as_view()),
    path("rides/<int:pk>/plan/", calendar.RidePlan.as_view()),
    path("athletes/<int:pk>/comments/", feedback.CommentList.as_view()),
    path("rides/<int:pk>/comments/", feedback.RideComments.as_view()),
    path("comments/<int:pk>/", feedback.CommentDetail.as_view()),
    path("rides/<int:pk>/review/", feedback.RideReview.as_view()),
    path("athletes/<int:pk>/notes/", notes.NoteList.as_view()),
    path("notes/<int:pk>/", notes.NoteDetail.as_view()),
    path("athletes/<int:pk>/export/", transfer.Export.as_view()),
    path("athlete-imports/", transfer.AthleteImport.as_view()),
    path("notices/", members.NoticeList.as_view()),
    path("notices/read/", members.NoticesRead.as_view()),
    path("preferences/", members.OwnPreferences.as_view()),
]
