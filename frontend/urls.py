from allauth.account import urls as account_urls
from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

from athletes import duplicates
from athletes.models import AthleteRow, LabTest, LactateTest, Ride, Threshold, Upload, Weight, ZoneSet
from coaching.models import CheckIn, PlannedRide, Race
from forecasting.models import PacingPlan
from frontend import api, health, schema
from frontend.pages import (
    account,
    athletes,
    calendar,
    drift,
    editing,
    feedback,
    importing,
    joining,
    lab,
    lab_tests,
    notes,
    notices,
    ownership,
    pacing,
    replay,
    rides,
    roster,
    team,
    today,
    training,
    uploads,
)

# allauth's other pages would let people change their address without proving that it is theirs.
ACCOUNT_PAGES = (
    "account_login",
    "account_logout",
    "account_inactive",
    "account_change_password",
    "account_reset_",
    "account_reauthenticate",
)
ROWS: dict[str, type[AthleteRow]] = {
    "weights": Weight,
    "thresholds": Threshold,
    "zones": ZoneSet,
    "uploads": Upload,
    "rides": Ride,
    "lab-tests": LabTest,
    "lactate-tests": LactateTest,
    "pacing-plans": PacingPlan,
    "check-ins": CheckIn,
    "races": Race,
    "planned-rides": PlannedRide,
}

# The admin's own sign-in form has no limit on failed attempts.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

api_routes: list[URLPattern | URLResolver] = [
    path("", include("athletes.api.urls")),
    path("", include("physiology.urls")),
    path("", include("forecasting.urls")),
    path("", include("coaching.api.urls")),
    path("rides/<int:pk>/interval/", api.RideInterval.as_view()),
    path("athletes/<int:pk>/rides/", api.RideList.as_view()),
    path("rides/<int:pk>/", api.RideDetail.as_view()),
    path("rides/<int:pk>/streams/", api.RideStreams.as_view()),
    path("lab-tests/<int:pk>/", api.LabTestDetail.as_view()),
    path("lab-tests/<int:pk>/streams/", api.LabTestStreams.as_view()),
    path("schema/", schema.schema_view),
    path("docs/", schema.docs_view, name="api-docs"),
]

urlpatterns = [
    path("", roster.roster_page, name="roster"),
    path("races/", roster.races_page, name="races"),
    path("notices/", notices.notices_page, name="notices"),
    path("settings/", notices.settings_page, name="settings"),
    path("athletes/<int:pk>/acknowledge/", roster.acknowledge),
    path("athletes/<int:pk>/reopen/", roster.reopen),
    path("athletes/<int:pk>/snooze/", roster.snooze, name="snooze"),
    path("athletes/<int:pk>/today/", today.today_page, name="today"),
    path("athletes/<int:pk>/calendar/", calendar.calendar_page, name="calendar"),
    path("athletes/<int:pk>/loads/edit/", calendar.loads_page, name="loads"),
    path("athletes/<int:pk>/comments/", feedback.comments_page, name="comments"),
    path("comments/<int:pk>/delete/", feedback.delete_comment, name="comment-delete"),
    path("rides/<int:pk>/comments/new/", feedback.comment_on_ride, name="ride-comment"),
    path("rides/<int:pk>/rate/", feedback.rate, name="ride-rate"),
    path("rides/<int:pk>/review/", feedback.review, name="ride-review"),
    path("rides/<int:pk>/reopen/", feedback.undo_review, name="ride-reopen"),
    path("athletes/new/", editing.add_athlete, name="athlete-add"),
    path("athletes/<int:pk>/", athletes.athlete_page, name="athlete"),
    path("athletes/<int:pk>/charts/<slug:name>/", athletes.chart, name="athlete-chart"),
    path("athletes/<int:pk>/progress/", athletes.progress, name="athlete-progress"),
    path("athletes/<int:pk>/profile/", athletes.profile_page, name="athlete-profile"),
    path("athletes/<int:pk>/edit/", editing.edit_athlete, name="athlete-edit"),
    path("athletes/import/", importing.import_page, name="athlete-import"),
    path("athletes/archived/", ownership.archived_page, name="archived"),
    path("athletes/<int:pk>/data/", ownership.data_page, name="athlete-data"),
    path("athletes/<int:pk>/export/", ownership.export, name="athlete-export"),
    path("athletes/<int:pk>/archive/", ownership.archive, name="athlete-archive"),
    path("athletes/<int:pk>/erase/", ownership.erase, name="athlete-erase"),
    path("athletes/<int:pk>/notes/", notes.notes_page, name="notes"),
    path("notes/<int:pk>/edit/", notes.edit_note, name="note-edit"),
    path("notes/<int:pk>/delete/", notes.delete_note, name="note-delete"),
    path("athletes/<int:pk>/uploads/", uploads.uploads_page, name="uploads"),
    path("athletes/<int:pk>/rides/new/", editing.add_ride, name="ride-add"),
    path("athletes/<int:pk>/training/", training.training_page, name="training"),
    path("athletes/<int:pk>/trends/<slug:name>/", training.chart, name="training-chart"),
    path("athletes/<int:pk>/drift/", drift.drift_page, name="drift"),
    path("athletes/<int:pk>/drift/<slug:name>/", drift.chart, name="drift-chart"),
    path("athletes/<int:pk>/calculator/", drift.calculator_page, name="calculator"),
    path("athletes/<int:pk>/live/", drift.live_page, name="live"),
    path("athletes/<int:pk>/starting-fitness/edit/", editing.edit_starting_fitness, name="starting-fitness"),
    path("suggestions/<int:pk>/decide/", training.decide, name="suggestion-decide"),
    path("uploads/<int:pk>/", uploads.upload_page, name="upload"),
    path("sources/<int:pk>/use/", rides.change_source, {"change": duplicates.prefer}, name="source-use"),
    path("sources/<int:pk>/separate/", rides.change_source, {"change": duplicates.separate}, name="source-separate"),
    path("athletes/<int:pk>/lab-tests/new/", lab_tests.add_lab_test, name="labtest-add"),
    path("rides/<int:pk>/", rides.ride_page, name="ride"),
    path("rides/<int:pk>/charts/<slug:name>/", rides.ride_chart, name="ride-chart"),
    path("rides/<int:pk>/chart/", rides.linked_chart, name="ride-linked-chart"),
    path("rides/<int:pk>/interval/", rides.interval, name="ride-interval"),
    path("rides/<int:pk>/replay/", replay.replay_page, name="replay"),
    path("rides/<int:pk>/replay/<slug:name>/", replay.chart, name="replay-chart"),
    path("athletes/<int:pk>/pacing/", pacing.pacing_page, name="pacing"),
    path("athletes/<int:pk>/courses/new/", pacing.add_course, name="course-add"),
    path("athletes/<int:pk>/workouts/new/", pacing.add_workout, name="workout-add"),
    path("pacing-plans/<int:pk>/", pacing.plan_page, name="pacingplan"),
    path("pacing-plans/<int:pk>/edit/", pacing.edit_settings, name="pacingplan-edit"),
    path("pacing-plans/<int:pk>/card/", pacing.card_page, name="pacingplan-card"),
    path("pacing-plans/<int:pk>/chart/", pacing.chart, name="pacingplan-chart"),
    path("lab-tests/<int:pk>/", lab_tests.lab_test_page, name="labtest"),
    path("lab-tests/<int:pk>/report/", lab_tests.report_page, name="labtest-report"),
    path("lab-tests/<int:pk>/charts/<slug:name>/", lab_tests.chart, name="labtest-chart"),
    path("lab-tests/<int:pk>/edit/", lab_tests.edit_page, name="labtest-edit"),
    path("lab-tests/<int:pk>/exclude/", lab_tests.exclude, name="labtest-exclude"),
    path("lab-tests/<int:pk>/zones/", lab.set_zones, {"model": LabTest}, name="labtest-zones"),
    path("athletes/<int:pk>/lab/", lab.lab_page, name="lab"),
    path("athletes/<int:pk>/lactate-tests/new/", lab.add_lactate_test, name="lactatetest-add"),
    path("lactate-tests/<int:pk>/", lab.lactate_page, name="lactatetest"),
    path("lactate-tests/<int:pk>/chart/", lab.lactate_chart, name="lactatetest-chart"),
    path("lactate-tests/<int:pk>/zones/", lab.set_zones, {"model": LactateTest}, name="lactatetest-zones"),
    path("jobs/<int:pk>/retry/", athletes.retry_job, name="job-retry"),
    path("team/", team.team_page, name="team"),
    path("team/invite/", team.invite, name="invite"),
    path("team/invite-athletes/", team.invite_athletes, name="invite-athletes"),
    path("team/edit/", team.rename, name="team-edit"),
    path("team/audit-log/", team.audit_page, name="audit-log"),
    path("invitations/", team.invitations_page, name="invitations"),
    path("members/<int:pk>/transfer/", team.transfer_ownership, name="member-transfer"),
    path("members/<int:pk>/edit/", team.edit_member, name="member-edit"),
    path("members/<int:pk>/delete/", team.remove_member, name="member-delete"),
    path("invitations/<int:pk>/delete/", team.withdraw_invitation, name="invitation-delete"),
    path("join/<str:secret>/", joining.join, name="join"),
    path("teams/new/", joining.new_team, name="team-add"),
    path("team/switch/", joining.switch_team, name="team-switch"),
    path("account/", account.account_page, name="account"),
    path("account/leave/", joining.leave, name="leave"),
    path("account/delete/", account.delete_account, name="account-delete"),
    path("tokens/", account.tokens_page, name="tokens"),
    path("tokens/<int:pk>/delete/", account.revoke_token, name="token-delete"),
    path("accounts/", include([url for url in account_urls.urlpatterns if url.name.startswith(ACCOUNT_PAGES)])),
    path("accounts/2fa/", include("allauth.mfa.urls")),
    path("api/v1/", include(api_routes)),
    path("admin/", admin.site.urls),
    path("healthz", health.healthz),
]

for prefix, model in ROWS.items():
    kind, options = model._meta.model_name, {"model": model}
    urlpatterns.append(path(f"{prefix}/<int:pk>/delete/", editing.delete_row, options, name=f"{kind}-delete"))
    if model in editing.ROW_FORMS:
        urlpatterns.append(path(f"{prefix}/<int:pk>/edit/", editing.edit_row, options, name=f"{kind}-edit"))
    if model in (Weight, Threshold, ZoneSet, CheckIn, Race, PlannedRide):
        urlpatterns.append(path(f"athletes/<int:pk>/{prefix}/new/", editing.add_row, options, name=f"{kind}-add"))
