"""What lets the collector's pages open with no signal. None of it is private: a phone may be shared."""

import json

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.http import require_safe

from records.web import words
from records.web.form import controls

NOBODY: dict[str, object] = {"me": None, "messages": [], "shell": True}


@login_not_required
@require_safe
def form(request: HttpRequest) -> HttpResponse:
    return render(request, "records/form.html", NOBODY | controls(None, {}, {}, new=True))


@login_not_required
@require_safe
def day(request: HttpRequest) -> HttpResponse:
    return render(request, "records/offline_day.html", NOBODY)


@login_not_required
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    """It keeps every script, stylesheet and drawing but the console's, which a collector never opens.

    It is a module that also sends in the background or, with `?classic`, a script that imports nothing.
    """
    root = settings.ASSETS / "static"
    ours = [
        path.relative_to(root).as_posix()
        for path in root.rglob("*")
        if path.suffix in (".js", ".css", ".svg") and path.stem not in ("console", "worker")
    ]
    app = {
        "release": settings.RELEASE,
        "files": [static(name) for name in [*sorted(ours), "django_htmx/htmx-2.min.js"]]
        + [words.address(code) for code, _ in settings.LANGUAGES],
        "form": reverse("offline-form"),
        "day": reverse("offline-day"),
    }
    sending = "" if "classic" in request.GET else f'import "{static("js/phone/background.js")}";\n'
    keeping = (root / "js/phone/worker.js").read_text(encoding="utf-8")
    return HttpResponse(f"{sending}{keeping}start({json.dumps(app)});\n", "text/javascript")


@login_not_required
@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    app = {
        "id": "/",
        "name": "Counterfoil",
        "start_url": reverse("record-new"),
        "scope": "/",
        "display": "standalone",
        "background_color": "#f6f4ee",
        "theme_color": "#123f33",
        "icons": [
            {"src": static(f"icon-{n}.png"), "sizes": f"{n}x{n}", "type": "image/png"} for n in (192, 512)
        ],
    }
    return JsonResponse(app, content_type="application/manifest+json")
