"""Phone numbers, coordinates and the site's country, as they are read."""

import pytest

from records.values import coordinates, phone_numbers, regions

BLANTYRE = (-15, 35)


@pytest.mark.parametrize(
    ("typed", "country", "stored"),
    [
        *(
            (typed, "KE", "+254712345678")
            for typed in (
                "0712 345 678|712345678|254712345678|+254 (0)712-345678|00254712345678|712345678.0|"
                "'0712345678|\u202a+254 712\u00a0345678\u202c|٠٧١٢٣٤٥٦٧٨|(+254) 712.345.678"
            ).split("|")
        ),
        ("256772123456", "KE", "+256772123456"),
        ("254712345678", "", "+254712345678"),
        ("707123456", "CI", "+2250707123456"),  # There the 0 is part of the number.
    ],
)
def test_a_phone_number_is_stored_one_way(typed, country, stored):
    assert phone_numbers.read(typed, country) == stored


@pytest.mark.parametrize(
    ("typed", "country", "told"),
    [
        ("0712345678", "", "needs a country"),
        ("9876543210", "", "needs a country"),
        ("07123456", "KE", "not a phone number in Kenya"),
        ("+25471234", "KE", "Check its digits"),
        ("0712345678 / 0733123456", "KE", "not a phone number"),
        ("0712345 wife", "KE", "not one phone number"),
        ("-", "KE", "not a phone number"),
    ],
)
def test_what_is_no_phone_number_says_why(typed, country, told):
    with pytest.raises(ValueError, match=told):
        phone_numbers.read(typed, country)


@pytest.mark.parametrize(
    ("zone", "locale", "country"),
    [
        ("Africa/Kampala", "en", "UG"),
        ("Africa/Nairobi", "en_UG", "UG"),
        ("Africa/Accra", "en_GB", "GH"),
        ("Africa/Blantyre", "en_US", "MW"),
        ("UTC", "sw_KE", "KE"),
        ("UTC", "fr", ""),
    ],
)
def test_the_country_follows_from_the_zone_and_the_locale(zone, locale, country):
    assert regions.country(zone, locale) == country


@pytest.mark.parametrize(
    "typed",
    [
        ("-15.775", "35.05"),
        ("−15,775", "+35,05"),
        ("15.775 S", "35.05e"),
        ("S 15,775°", "E35.05º"),
        ("15°46'30\"S", "35° 3′ E"),
        ("15 46 30 S", "35 03"),
        ("15°46.5’S", "35.05000001"),
        *((pair, "") for pair in ("-15.775, 35.05", "(-15.775,35.05)", "-15,775; 35,05", "-15.775 35.050")),
        ("15°46'30.0\"S 35°03'00.0\"E", ""),
        ("-15.775, 35.05", "-15.775, 35.05"),
    ],
)
def test_coordinates_as_people_type_them(typed):
    assert coordinates.read(*typed, near=BLANTYRE) == (-15.775, 35.05)


@pytest.mark.parametrize(
    ("latitude", "longitude", "told"),
    [
        ("-15,775", "", "both"),
        ("", "35", "both"),
        ("200", "35", "-90 to 90"),
        ("-15", "181", "-180 to 180"),
        ("35.05", "-15.775", "look swapped. If"),
        ("35.05 E", "15.775 S", "look swapped"),
        ("120.9", "14.6", "look swapped"),
        ("0", "0,0", "ocean"),
        *(
            (text, "35", "is not like")
            for text in ("nan", "-15 S", "15°60'", "1.5 30", "1.2.3", "-157.751.478")
        ),
    ],
)
def test_wrong_coordinates_say_why(latitude, longitude, told):
    with pytest.raises(coordinates.Wrong, match=told):
        coordinates.read(latitude, longitude, near=BLANTYRE)


def test_a_far_place_is_taken_if_swapping_would_not_help_or_its_hemisphere_is_spelt_out():
    assert coordinates.read("51.5", "-0.12", near=BLANTYRE) == (51.5, -0.12)
    assert coordinates.read("35.05 N", "-15.775", near=BLANTYRE) == (35.05, -15.775)
    assert coordinates.read("5e-05", "32.5") == (0.00005, 32.5)  # As a workbook gives it, on the equator.
