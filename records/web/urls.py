from django.urls import path

from records.web import (
    collect,
    link,
    offline,
    photos,
    questions,
    receipts,
    refill,
    sources,
    sync,
    views,
    words,
)

urlpatterns = [
    path("", views.home, name="home"),
    path("records/", views.records, name="records"),
    path("records/new/", collect.new, name="record-new"),
    path("records/new/<str:key>/", collect.blank_form, name="record-form"),
    path("records/<uuid:id>/", receipts.receipt, name="receipt"),
    path("records/<uuid:id>/report/", questions.report, name="report"),
    path("disputes/<uuid:id>/", questions.dispute, name="dispute"),
    path("photos/<uuid:id>.jpg", photos.image, name="photo"),
    path("photos/<uuid:id>/small.jpg", photos.thumbnail, name="thumbnail"),
    path("sources/", sources.suggestions, name="source-search"),
    path("phone/sync", sync.sync, name="sync"),
    path("phone/photo", photos.from_phone, name="phone-photo"),
    path("phone/catalog", sources.types_and_sources, name="catalog"),
    path("phone/form", offline.form, name="offline-form"),
    path("phone/day", offline.day, name="offline-day"),
    path("phone/words/<str:release>/<str:language>.js", words.script, name="words"),
    path("sw.js", offline.service_worker, name="service-worker"),
    path("manifest.webmanifest", offline.manifest, name="manifest"),
    path("link/<slug:secret>/", link.follow, name="link"),
    path("resume/", refill.Resume.as_view(), name="resume"),
]
