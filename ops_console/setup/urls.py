from django.urls import path

from ops_console.setup import history, imports, keys, people, rates, site, sources, types, webhooks

urlpatterns = [
    path("site/", site.site, name="setup-site"),
    path("site/backup/", site.backup, name="setup-backup"),
    path("types/", types.index, name="setup-types"),
    path("types/<int:id>/", types.detail, name="setup-type"),
    path("types/<int:id>/rates/", rates.of_type, name="setup-rates"),
    path("sources/", sources.index, name="setup-sources"),
    path("sources/<int:id>/", sources.detail, name="setup-source"),
    path("sources/import/", imports.upload, name="setup-upload"),
    path("sources/import/<slug:id>/", imports.preview, name="setup-import"),
    path("history/", history.index, name="setup-history"),
    path("history/<int:id>/", history.detail, name="setup-history-import"),
    path("history/file/<slug:id>/", history.preview, name="setup-history-preview"),
    path("people/", people.index, name="setup-people"),
    path("people/<int:id>/", people.detail, name="setup-person"),
    path("people/codes/", people.codes, name="setup-codes"),
    path("keys/", keys.keys, name="setup-keys"),
    path("webhooks/", webhooks.index, name="setup-webhooks"),
    path("webhooks/<int:id>/", webhooks.detail, name="setup-webhook"),
]
