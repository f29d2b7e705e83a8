"""The site's name and how to reach its office, for every template. Each is blank until an admin sets it."""

from django.conf import settings
from django.http import HttpRequest


def variables(request: HttpRequest) -> dict[str, str]:
    return {"site_name": settings.SITE_NAME, "site_contact": settings.SITE_CONTACT}
