"""A list is read in the encoding that it was saved in, or the encoding is asked for."""

import io
import random

import pytest
from django.core.management import CommandError

from records.sheets.charsets import WrongEncoding, find_encoding
from tests.helpers import form_in, uploaded
from tests.records.imports.test_sources import load, stored

__all__ = ["load"]
USUAL = ["José", "Müller", "Ng’ombe", "Élodie", "Françoise", "Peña", "Søren", "São João", "O’Brien"]
NAMES = {
    "French": "Élodie Françoise André Hélène Benoît Lefèvre Gérard Thérèse Mélanie Noémie",
    "Spanish": "José Peña Muñoz Hernández Ramón Jiménez Ibáñez Sánchez Verónica Andrés",
    "German": "Müller Jürgen Schröder Günther Köhler Jäger Krüger Bärbel Förster Weiß",
    "Czech": "Dvořák Jiří Růžička Černý Kateřina Němec Šťastný Přemysl Zdeněk Kovář",
    "Polish": "Łukasz Wiśniewski Małgorzata Dąbrowski Michał Zając Woźniak Paweł Grażyna Jabłoński",
    "Turkish": "Ayşe Yılmaz Doğan Şahin Aydın Çağla Yıldız Erdoğan Barış Kılıç",
    "Russian": "Иван Петров Мария Смирнова Сергей Кузнецов Ольга Попова Андрей Соколов",
}
WESTERN = ["French", "Spanish", "German"]
OTHERS = [("Czech", "cp1250"), ("Polish", "cp1250"), ("Turkish", "cp1254"), ("Russian", "cp1251")]
OTHERS += [(language, encoding) for language in WESTERN for encoding in ("mac-roman", "cp850")]


def listed(*names):
    return "code,name\r\n" + "".join(f"{code},{name}\r\n" for code, name in enumerate(names, 1))


def lists_in(language):
    chance = random.Random(language)
    for rows in (1, 2, 3, 5, 10, 30, 200):
        yield listed(*(" ".join(chance.sample(NAMES[language].split(), 2)) for _ in range(rows)))


def as_read(data):
    return data.decode(find_encoding(io.BytesIO(data)))


@pytest.mark.parametrize("name", USUAL)
def test_a_usual_name_needs_no_option(load, name):
    load(listed(name).encode("cp1252"))
    assert stored() == [("1", name, "")]


@pytest.mark.parametrize("language", WESTERN)
def test_a_western_list_of_any_length_is_read(language):
    for text in lists_in(language):
        assert as_read(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_so_is_unicode(encoding):
    mark = "\ufeff" * encoding.startswith("utf-16")
    for text in [listed("Ann"), listed("Øy 😀", "Ò"), *(text for each in NAMES for text in lists_in(each))]:
        assert as_read((mark + text).encode(encoding)).removeprefix("\ufeff") == text


@pytest.mark.parametrize(("language", "encoding"), OTHERS)
def test_a_list_in_another_encoding_is_a_question_that_offers_the_right_one(language, encoding):
    lists = list(lists_in(language))
    if language == "Turkish":
        del lists[0]  # One name is too few: as Ayþe Erdoðan, it passes for Icelandic.
    for text in lists:
        with pytest.raises(WrongEncoding, match=f"--encoding .*{encoding}"):
            as_read(text.encode(encoding))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Horst-Günter Bolzmann", "mac-roman"),
        ("Jessika Köster", "cp850"),
        ("Rubén Aramburu", "cp850"),
        ("Sonata Poška", "cp1257"),
    ],
)
def test_so_is_one_name_that_reads_only_a_little_better_in_it(name, encoding):
    with pytest.raises(WrongEncoding, match=f"--encoding .*{encoding}"):
        as_read(listed(name).encode(encoding))


@pytest.mark.parametrize(
    "name",
    [
        "Peter Ng’ang’a",
        "Ochieng’",
        "Mary’s Farm",
        "O’Brien",
        "N’Diaye Awa",
        "MARY NG’ENO",
        "O’BRIEN",
        "Ng‘ang‘a",
    ],
)
def test_and_an_apostrophe_that_a_mac_saved(name):
    with pytest.raises(WrongEncoding, match=f"“{name}” in Mac"):
        as_read(listed(name).encode("mac-roman"))
    assert name in as_read(listed(name).encode("cp1252"))


def test_portuguese_capitals_are_not_taken_for_one():
    text = listed("JOÃO SIMÕES", "CONCEIÇÃO GONÇALVES")
    assert as_read(text.encode("cp1252")) == text


def test_one_czech_name_far_down_a_list_stops_the_command_which_shows_both_readings(load):
    data = listed(*["Mary Kamau"] * 20_000, "Dvořák").encode("cp1250")
    with pytest.raises(CommandError, match=r"“Dvořák” in Windows-1250 .*“Dvoøák” in .* --encoding \(cp1250"):
        load(data)
    assert stored() == []


def test_the_console_asks_the_same_and_imports_in_the_one_chosen(ada):
    address = uploaded(ada, listed("José Peña").encode("mac-roman"))
    asked = ada.get(address).text
    assert "“José Peña” in Mac" in asked and "“JosŽ Pe–a” in Windows-1252" in asked
    assert "Import all of it" not in asked and "--encoding" not in asked
    ada.send(form_in(ada.get(f"{address}?encoding=mac-roman")))
    assert ("1", "José Peña", "") in stored()


@pytest.mark.parametrize("name", USUAL)
def test_a_name_that_is_on_every_row_reads_as_it_does_once(name):
    text = listed(*[name] * 400)
    assert as_read(text.encode("cp1252")) == text
