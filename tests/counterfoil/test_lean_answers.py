from counterfoil.lean_answers import FOR_PAGES


def test_only_a_phones_json_goes_without_the_headers_of_a_page(amina):
    for answer in (amina.sync(), amina.get("/phone/done")):
        assert not any(name in answer for name in FOR_PAGES)
        assert (answer["X-Content-Type-Options"], answer["Cache-Control"]) == ("nosniff", "no-store")
    for answer in (amina.get("/phone/form"), amina.api("GET", "types")):
        assert all(name in answer for name in FOR_PAGES)
