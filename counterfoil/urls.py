from django.urls import include, path

from counterfoil import health, metrics, writes
from ops_console.views import overview

urlpatterns = [
    path("", include("records.web.urls")),
    path("accounts/", include("accounts.urls")),
    path("ops/writes/", overview.writes, {"register": writes.REGISTER}, name="ops-writes"),
    path("ops/", include("ops_console.urls")),
    path("api/v1/", include("records.api.urls")),
    path("metrics", metrics.view, name="metrics"),
    path("healthz", health.healthz, name="healthz"),
]

handler400 = "counterfoil.errors.bad_request"
handler403 = "counterfoil.errors.forbidden"
handler404 = "counterfoil.errors.not_found"
handler500 = "counterfoil.errors.server_error"
