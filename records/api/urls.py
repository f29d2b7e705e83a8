from django.urls import path

from records.api import periods, photos, reads, writes
from records.api.requests import endpoint
from records.photos.transfer import takes_a_photo

urlpatterns = [
    path("records", endpoint(GET=reads.records, POST=writes.create), name="api-records"),
    path("records/<uuid:id>", endpoint(GET=reads.record, PATCH=writes.correct), name="api-record"),
    path("records/<uuid:id>/void", endpoint(POST=writes.void), name="api-void"),
    path(
        "records/<uuid:id>/photo", takes_a_photo(endpoint(GET=photos.get, PUT=photos.put)), name="api-photo"
    ),
    path("disputes/<uuid:id>", endpoint(GET=reads.dispute), name="api-dispute"),
    path("submissions/<path:key>", endpoint(GET=reads.submission), name="api-submission"),
    path("types", endpoint(GET=reads.types), name="api-types"),
    path("sources", endpoint(GET=reads.sources), name="api-sources"),
    path("periods", endpoint(GET=periods.periods), name="api-periods"),
    path("periods/<uuid:id>/payments", endpoint(GET=periods.payments), name="api-payments"),
    path("events", endpoint(GET=reads.event_feed), name="api-events"),
    path("openapi.json", reads.openapi, name="api-openapi"),
]
