from django.urls import include, path

from ops_console.views import disputes, handovers, jobs, overview, phones, records, slips, tokens, totals

urlpatterns = [
    path("", overview.overview, name="ops"),
    path("setup/", include("ops_console.setup.urls")),
    path("activity/", overview.activity, name="ops-activity"),
    path("under-way/", jobs.under_way, name="ops-under-way"),
    path("tokens/", tokens.index, name="ops-tokens"),
    path("tokens/<int:id>/", tokens.detail, name="ops-token"),
    path("records/", records.index, name="ops-records"),
    path("records/selected/", records.selected, name="ops-selected"),
    path("records/slip/", slips.choose, name="ops-slips"),
    path("records/slip/<int:id>/", slips.enter, name="ops-slip"),
    path("records/<uuid:id>/", records.detail, name="ops-record"),
    path("records/<uuid:id>/correct/", records.correct, name="ops-correct"),
    path("disputes/", disputes.index, name="ops-disputes"),
    path("disputes/<uuid:id>/", disputes.detail, name="ops-dispute"),
    path("disputes/<uuid:id>/next/", disputes.next_one, name="ops-next"),
    path("disputes/<uuid:id>/reopen/", disputes.reopen, name="ops-reopen"),
    path("handovers/", handovers.index, name="ops-handovers"),
    path("handovers/<uuid:id>/", handovers.detail, name="ops-handover"),
    path("handovers/<int:collector_id>/<int:type_id>/", handovers.sign, name="ops-sign"),
    path("phones/", phones.index, name="ops-phones"),
    path("phones/<int:id>/retire/", phones.retire, name="ops-retire-phone"),
    path("phones/restores/", phones.restores, name="ops-restores"),
    path("phones/rescue/", phones.rescue, name="ops-rescue"),
    path("totals/", totals.index, name="ops-totals"),
    path("totals/source/<int:id>/", totals.statement, name="ops-statement"),
]
