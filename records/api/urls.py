from django.urls import path

from records.api import reading, writing
from records.api.requests import endpoint

urlpatterns = [
    path("records", endpoint(GET=reading.records, POST=writing.create), name="api-records"),
    path("records/<uuid:id>", endpoint(GET=reading.record, PATCH=writing.correct), name="api-record"),
    path("records/<uuid:id>/void", endpoint(POST=writing.void), name="api-void"),
    path("disputes/<uuid:id>", endpoint(GET=reading.dispute), name="api-dispute"),
    path("submissions/<path:key>", endpoint(GET=reading.submission), name="api-submission"),
    path("types", endpoint(GET=reading.types), name="api-types"),
    path("sources", endpoint(GET=reading.sources), name="api-sources"),
    path("events", endpoint(GET=reading.event_feed), name="api-events"),
    path("openapi.json", reading.openapi, name="api-openapi"),
]
