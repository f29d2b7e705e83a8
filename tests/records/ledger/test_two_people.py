"""Nobody judges their own record, unless the site has nobody else."""

import pytest

from accounts.models import User
from records.models import Event, Record
from tests.helpers import books, flag_lookalikes, form_in

SAID = "Ask another operator"
ALONE = "only operator"


def colleagues(cast):
    return User.objects.filter(id__in=[cast.oscar.user.id, cast.ada.user.id])


# Each gives a record, and the form with which Olive would judge it. Oscar is still there to help.
def selecting(action, **values):
    def prepare(cast):
        record = cast.olive.record()
        if action == "reinstate":
            cast.oscar.send(cast.oscar.selection("void", record))
        return record, lambda: cast.olive.selection(action, record, **values)

    return prepare


def correcting(cast):
    record = cast.olive.record()
    return record, lambda: cast.olive.correction(record, quantity="1")


def deciding(cast):
    dispute = cast.olive.dispute()
    return dispute, lambda: cast.olive.decision(dispute, "discard")


def deciding_as_the_twin(cast):
    cast.olive.record(), cast.amina.record()
    flag = flag_lookalikes().get()
    return flag, lambda: cast.olive.decision(flag, "void-twin")


def reversing(cast):
    dispute = cast.olive.dispute()
    cast.oscar.decide(dispute, "record")
    return dispute, lambda: form_in(cast.olive.get(f"/ops/disputes/{dispute.id}/")) | {"reason": "no"}


WAYS = {
    "approve": selecting("approve"),
    "void": selecting("void"),
    "reinstate": selecting("reinstate"),
    "move": selecting("correct", source="417"),
    "correct": correcting,
    "decide": deciding,
    "twin": deciding_as_the_twin,
    "reverse": reversing,
}
every_way = pytest.mark.parametrize("prepare", WAYS.values(), ids=WAYS)


@every_way
def test_a_form_opened_while_alone_is_refused_once_there_is_a_colleague(cast, prepare):
    _, open_form = prepare(cast)
    colleagues(cast).update(is_active=False)
    form = open_form()
    colleagues(cast).update(is_active=True)
    before = books(), Event.objects.count()
    reply = cast.olive.send(form)
    assert (reply.status_code, reply.text.count(SAID)) == (422, 1)
    assert (books(), Event.objects.count()) == before


@every_way
def test_the_only_operator_may_and_the_history_says_so(cast, prepare):
    subject, open_form = prepare(cast)
    colleagues(cast).update(is_active=False)
    assert cast.olive.send(open_form()).status_code == 303
    assert Event.objects.latest("id").data["only_operator"] is True
    assert ALONE in cast.olive.get(f"/ops{subject.get_absolute_url()}").text
    books()


@pytest.mark.parametrize("unable", [{"password": "!"}, {"password": ""}, {"role": "collector"}])
def test_someone_who_cannot_reach_the_console_is_no_colleague(cast, unable):
    colleagues(cast).update(**unable)
    mine, theirs = cast.olive.record(), cast.amina.record()
    assert cast.olive.send(cast.olive.selection("void", mine, theirs)).status_code == 303
    marked = [each.events.get(version=2).data.get("only_operator") for each in (mine, theirs)]
    assert marked == [True, None]


@pytest.mark.parametrize(
    ("method", "path", "body"), [("PATCH", "", {"quantity": "1"}), ("POST", "/void", {})]
)
def test_the_api_keeps_the_same_rule(cast, method, path, body):
    record = cast.olive.record()

    def change():
        return cast.olive.api(
            method, f"records/{record.id}{path}", body | {"reason": "r"}, "k", **{"If-Match": "1"}
        )

    refused = change()
    assert (refused.status_code, refused.json()["type"].rpartition(":")[2]) == (403, "own-record")
    assert books() == {"milk": (1, 12.5)}
    colleagues(cast).update(is_active=False)
    assert change().status_code == 200
    flag_lookalikes()
    assert cast.olive.api("GET", "events").json()["events"][-1]["data"]["only_operator"] is True


@every_way
def test_no_page_offers_what_would_be_refused(cast, prepare):
    subject, _ = prepare(cast)
    paths = [f"/ops{subject.get_absolute_url()}"]
    if isinstance(subject, Record):
        paths += [f"{paths[0]}correct/", f"/ops/records/selected/?action=void&rows={subject.id}.1"]
    for path in paths:
        mine, theirs = (each.get(path).text.partition("<main")[2] for each in (cast.olive, cast.oscar))
        mine, theirs = (page.partition("</main")[0] for page in (mine, theirs))
        assert (SAID in mine, "<button" in mine) == (True, False), path
        assert (SAID in theirs, "<button" in theirs) == (False, True), path


def test_ticking_ones_own_among_others_sends_only_the_others(cast):
    mine, theirs = cast.olive.record(), cast.amina.record(quantity="3")
    page = cast.olive.get(f"/ops/records/selected/?action=approve&rows={mine.id}.1&rows={theirs.id}.1")
    assert SAID in page.text and f'value="{mine.id}' not in page.text
    cast.olive.send(form_in(page))
    assert books(status="approved") == {"milk": (1, 3)}


def test_nobody_settles_a_look_alike_about_their_own_record_by_voiding_its_twin(amina, olive):
    olive.submit()
    theirs, [flag] = amina.record(), flag_lookalikes()
    assert "Ask another operator" in olive.send(olive.selection("void", theirs)).text
    flag.refresh_from_db()
    assert (flag.state, books()) == ("open", {"milk": (2, 25)})
