from django.urls import path

from ops_console.views import disputes, overview, records, tokens

urlpatterns = [
    path("", overview.overview, name="ops"),
    path("tokens/", tokens.index, name="ops-tokens"),
    path("tokens/<int:id>/", tokens.detail, name="ops-token"),
    path("records/", records.index, name="ops-records"),
    path("records/<uuid:id>/", records.detail, name="ops-record"),
    path("disputes/", disputes.index, name="ops-disputes"),
    path("disputes/<uuid:id>/", disputes.detail, name="ops-dispute"),
]
