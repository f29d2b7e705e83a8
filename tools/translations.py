"""Update and compile the catalogues, with no gettext: .venv/bin/python -m tools.translations"""

import io
import os
from collections.abc import Iterator
from pathlib import Path

import django
import grimp
from babel.messages import Catalog, extract, mofile, pofile
from django.conf import settings
from django.urls import get_resolver
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
# The console is in English, though its strings are marked too.
CONSOLE_TEMPLATES = ["ops", "setup", "rounds", "today", "pay"]
COLLECTORS_PACKAGES = ["records.web", "records.templatetags", "accounts"]


def collectors_files() -> list[Path]:
    """The code that a collector's requests may run, and every template but the console's."""
    graph = grimp.build_graph("counterfoil", "accounts", "records", cache_dir=None)
    modules = {module for package in COLLECTORS_PACKAGES for module in graph.find_descendants(package)}
    modules |= {path.rpartition(".")[0] for path in settings.MIDDLEWARE} & graph.modules
    modules.add(get_resolver().resolve_error_handler(500).__module__)
    modules |= {imported for module in modules for imported in graph.find_upstream_modules(module)}
    code = (ROOT / module.replace(".", "/") for module in modules)
    templates = ROOT / "templates"
    console = {path for folder in CONSOLE_TEMPLATES for path in (templates / folder).rglob("*")}
    return sorted(
        {path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in code}
        | set(templates.rglob("*.html")) - console
    )


def _messages() -> Iterator[tuple[str | tuple[str, ...], str]]:
    for path in collectors_files():
        text = path.read_text()
        if path.suffix == ".html":  # Django turns a template into calls among filler, with its indents.
            text = "\n".join(line.strip() for line in templatize(text).splitlines())
        keywords = extract.DEFAULT_KEYWORDS | {"gettext_noop": None}
        for _, message, _, _ in extract.extract("python", io.BytesIO(text.encode()), keywords):
            yield message, path.relative_to(ROOT).as_posix()


def catalogues() -> Iterator[tuple[Path, Catalog]]:
    """Each language's .po file, and what it should hold."""
    messages = list(_messages())
    for code, _ in settings.LANGUAGES[1:]:
        template = Catalog()  # One for each, since a catalogue keeps the template's own new messages.
        for message, place in messages:
            template.add(message, locations=[(place, 0)])
        path = ROOT / f"counterfoil/locale/{code}/LC_MESSAGES/django.po"
        catalog = Catalog(code, project="Counterfoil", fuzzy=False, header_comment="")
        if path.exists():
            catalog = pofile.read_po(io.BytesIO(path.read_bytes()))
        catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
        yield path, catalog


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "counterfoil.settings")
    django.setup()
    for path, catalog in catalogues():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as po, path.with_suffix(".mo").open("wb") as mo:
            pofile.write_po(po, catalog, width=110, no_location=True, ignore_obsolete=True)
            mofile.write_mo(mo, catalog)
        print(f"{path.relative_to(ROOT)}: {sum(not message.string for message in catalog)} to translate")


if __name__ == "__main__":
    main()
