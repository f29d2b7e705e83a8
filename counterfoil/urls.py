from django.urls import include, path

from counterfoil import health, writes
from ops_console.views import overview

urlpatterns = [
    path("", include("records.web.urls")),
    path("accounts/", include("accounts.urls")),
    path("ops/writes/", overview.writes, {"register": writes.REGISTER}, name="ops-writes"),
    path("ops/", include("ops_console.urls")),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = "records.web.pages.bad_request"
handler403 = "records.web.pages.forbidden"
handler404 = "records.web.pages.not_found"
handler500 = "records.web.pages.server_error"
