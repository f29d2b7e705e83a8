from tools.site import Site


def test_a_site_that_is_seeded_in_full_agrees_with_itself(tmp_path):
    site = Site(tmp_path)
    site.seed(8, 900, 3200, "--in-full")
    assert site.run("verify") == "Everything agrees.\n"
    assert site.query("SELECT count(*) FROM records_record") == [(3200,)]
    assert site.query("SELECT count(*) FROM records_handoverline")[0][0] >= 1200
