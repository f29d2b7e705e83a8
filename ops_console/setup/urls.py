from django.urls import path

from ops_console.setup import keys, webhooks

urlpatterns = [
    path("keys/", keys.keys, name="setup-keys"),
    path("webhooks/", webhooks.index, name="setup-webhooks"),
    path("webhooks/<int:id>/", webhooks.detail, name="setup-webhook"),
]
