"""What the phone's scripts say and need to know, as a script for each language."""

import json

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from records.values import locales, problems, quantities
from records.values.fields import FIELDS
from records.web.words import browser, own, photos, queue, rounds, slips, sources


def address(language: str) -> str:
    return f"/phone/words/{settings.RELEASE}/{language}.js"


@login_not_required
@require_safe
def script(request: HttpRequest, release: str, language: str) -> HttpResponse:
    if request.path != address(language) or language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        site = {
            "formats": locales.for_phone(locales.current()),
            "mark": quantities.decimal_mark(),
            "zone": settings.TIME_ZONE,
            "release": release,
            "name": settings.SITE_NAME,
            "contact": settings.SITE_CONTACT,
            "fields": [
                {"name": f.name, "kind": f.kind.name, "longest": f.kind.longest, "optional": f.may_be_blank}
                for f in FIELDS
            ],
            "words": words(),
        }
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Language": language}
    return HttpResponse(f"self.counterfoil = {json.dumps(site)};", "text/javascript", headers=headers)


def words() -> dict[str, str]:
    wrong = {code: _(sentence) for code, sentence in problems.SENTENCES.items()}
    parts = (queue, browser, own, photos, rounds, slips, sources)
    return wrong | {name: said for part in parts for name, said in part.words().items()}
