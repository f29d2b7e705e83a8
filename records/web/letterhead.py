"""The site's own words, for every template. Its name and contact are blank until an admin sets them."""

from django.conf import settings
from django.http import HttpRequest

from records.values import source_words


def variables(request: HttpRequest) -> dict[str, str]:
    return {
        "site_name": settings.SITE_NAME,
        "site_contact": settings.SITE_CONTACT,
        "source_label": source_words.LABEL,
    }
