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
