from collections import defaultdict
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.urls import resolve

from tests.routes import routes
from tools.bench import reads, scale
from tools.site import Site


def test_every_route_is_timed_or_has_a_reason():
    ids = dict.fromkeys(("record", "dispute", "open_dispute", "handover", "period", "photo"), uuid4())
    subjects = defaultdict(lambda: 1, ids, link="/s/x")
    addresses = [each.format_map(subjects) for its in reads.BY_READER.values() for each in its.values()]
    timed = {resolve(urlsplit(address).path).url_name for address in addresses}
    excused = {name for names in reads.NOT_TIMED.values() for name in names}
    assert timed | excused == routes().keys()
    assert not timed & excused


@pytest.mark.process
def test_a_site_that_is_seeded_in_full_agrees_with_itself_and_answers_every_read(tmp_path):
    site = Site(tmp_path, COUNTERFOIL_BACKUPS_KEPT="0")
    collector, *_, admin = site.seed(4, 200, 3500, "--in-full")  # Over a month, so one is closed.
    assert site.query("SELECT count(*) FROM records_record") == [(3500,)]
    assert site.run("verify") == "Everything agrees.\n"
    reader = scale.Reader(site, collector, admin)
    try:
        site.serve()
        for who, addresses in reads.BY_READER.items():
            for address in addresses.values():
                assert reader.get(who, address), address
    finally:
        site.kill()
