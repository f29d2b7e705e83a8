from django.urls import path

from ops_console.pay import closed, open_period

urlpatterns = [
    path("", closed.index, name="ops-pay"),
    path("open/", open_period.preview, name="ops-close"),
    path("<uuid:id>/", closed.detail, name="ops-period"),
    path("<uuid:id>/adjustments/", closed.adjustments, name="ops-period-adjusted"),
    path("<uuid:id>/statements/", closed.statements, name="ops-period-print"),
]
