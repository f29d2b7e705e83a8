import itertools

from babel.messages import checkers, mofile

from tools import translations


def test_the_catalogues_are_whole_and_compiled():
    found = list(translations.catalogues())
    assert len(found) == 3
    for path, catalog in found:
        with path.with_suffix(".mo").open("rb") as file:
            compiled = mofile.read_mo(file)
        for message in filter(lambda message: message.id, catalog):
            checkers.python_format(catalog, message)
            kept = compiled.get(message.id[0] if message.pluralizable else message.id)
            assert kept and list(kept.string) == list(message.string) and all(message.string), (
                path,
                message.id,
            )


def test_what_a_collector_can_meet_is_found_and_the_console_is_left_out():
    found = {path.relative_to(translations.ROOT).as_posix() for path in translations.collectors_files()}
    assert found >= {
        "accounts/views.py",
        "counterfoil/errors.py",
        "counterfoil/middleware.py",
        "records/values/text.py",  # Only by way of other modules.
        "records/web/words/queue.py",
        "templates/base.html",
        "templates/records/kinds/source.html",  # In a folder within a folder.
    }
    console = ("ops_console/", "templates/ops/", "templates/setup/", "records/imports/")
    assert [path for path in found if path.startswith(console)] == []


def test_no_language_has_anothers_sentences():
    said = [
        {each.string for each in catalog if isinstance(each.string, str) and each.id and " " in each.string}
        for _, catalog in translations.catalogues()
    ]
    assert [one & other for one, other in itertools.combinations(said, 2)] == [set()] * 3
