"""What the console prints for sources: in the site's language, with the QR code of each one's page."""

from collections.abc import Sequence
from typing import Any

import segno
from django import template
from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from records.models import Period, Source
from records.reports.pay_statements import Statement
from records.site import source_links
from records.values import site_language

register = template.Library()
register.simple_tag(source_links.is_public, name="site_is_public")


@register.simple_tag(takes_context=True)
def printed_cards(context: template.RequestContext, sources: Sequence[Source]) -> str:
    site = settings.SITE_URL or context.request.build_absolute_uri("/").rstrip("/")
    cards = zip(sources, _qr_codes(site, sources), strict=True)
    return _printed("proof/_printed_cards.html", cards=cards)


def printed_statements(period: Period, statements: Sequence[Statement]) -> str:
    sources = [each.payment.source for each in statements]
    codes = _qr_codes(settings.SITE_URL, sources) if source_links.is_public() else [""] * len(sources)
    shown = zip(statements, codes, strict=True)
    return _printed(
        "proof/_printed_statements.html", statements=shown, period=period, currency=period.currency
    )


def _qr_codes(site: str, sources: Sequence[Source]) -> list[str]:
    # Most of a link is random, so one mask is as good as another, and trying all eight is slow.
    codes = (segno.make_qr(site + path, error="m", mask=2) for path in source_links.paths(sources))
    drawn = (each.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None) for each in codes)
    return [SafeString(each) for each in drawn]


def _printed(name: str, **context: Any) -> str:
    site = {"site_name": settings.SITE_NAME, "site_contact": settings.SITE_CONTACT}
    with site_language.spoken():
        return render_to_string(name, site | context)
