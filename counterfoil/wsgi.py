import os
import re
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "counterfoil.settings")
_django = get_wsgi_application()

from records.site import preferences  # noqa: E402  Django must be set up before its models are imported.

preferences.follow()


def application(environ: dict[str, Any], start_response: Any) -> Any:
    # Everything here is UTF-8, and Django crashes on some parameters before any of our code can refuse them.
    kind, _, parameters = environ.get("CONTENT_TYPE", "").partition(";")
    boundary = re.search(r"""boundary=("[ -!#-~]+"|[\w'()+,./:=?-]+)""", parameters, re.ASCII)
    environ["CONTENT_TYPE"] = f"{kind}; {boundary[0]}" if boundary else kind
    return _django(environ, start_response)
