"""Every way that a phone's entry can end. Each takes the cast, and returns the entry as it was sent."""

from records.models import Dispute, Record, Source
from tests.helpers import entry, flag_lookalikes, form_in

ENDINGS = {}


def ends(state):
    def register(story):
        ENDINGS[story.__name__] = story, state
        return story

    return register


def send(cast, content=None, **more):
    sent = entry(content, **more)
    cast.amina.sync(sent)
    return sent


def record_of(sent):
    return Record.objects.get(key=sent["key"])


def dispute_of(sent):
    return Dispute.objects.filter(key=sent["key"]).latest("opened_at")


def done(reply):
    assert reply.status_code == 303, reply.text


def act(cast, action, record):
    done(cast.olive.send(cast.olive.selection(action, record)))


def decide(cast, sent, decision, **mended):
    done(cast.olive.decide(dispute_of(sent), decision, **mended))
    return sent


def reverse(cast, sent):
    form = form_in(cast.olive.get(f"/ops/disputes/{dispute_of(sent).id}/"))
    done(cast.olive.send(form | {"reason": "rang the farm"}))
    return sent


def ask(cast, decision, **wanted):
    sent = accepted(cast)
    done(cast.amina.send(cast.amina.request(record_of(sent), **wanted)))
    if decision:
        done(cast.olive.decide(Dispute.objects.get(kind="reported", record__key=sent["key"]), decision))
    return sent


def twins(cast, decision):
    content = {"quantity": "33", "source": "00418" if decision == "both-real" else "417"}
    send(cast, content)
    sent = send(cast, content)
    flag = flag_lookalikes().get(record__key=sent["key"])
    done(cast.olive.decide(flag, decision))
    return sent


@ends("accepted")
def accepted(cast):
    return send(cast)


@ends("accepted")
def approved(cast):
    act(cast, "approve", record_of(sent := accepted(cast)))
    return sent


@ends("corrected")
def corrected(cast, **change):
    sent = accepted(cast)
    done(cast.olive.send(cast.olive.correction(record_of(sent), **change or {"quantity": "11"})))
    return sent


@ends("corrected")
def given_a_slip_number(cast):
    return corrected(cast, reference="101")


@ends("void")
def voided(cast):
    act(cast, "void", record_of(sent := accepted(cast)))
    return sent


@ends("accepted")
def reinstated(cast):
    act(cast, "reinstate", record_of(sent := voided(cast)))
    return sent


@ends("accepted")
def typed_again(cast):
    send(cast, {"reference": "102"})
    return send(cast, {"reference": "102", "note": "?"})


@ends("held")
def not_valid(cast):
    return send(cast, {"source": "404", "quantity": "1,250", "note": "?" * 2001})


@ends("corrected")
def mended(cast):
    return decide(cast, not_valid(cast), "record", source="417", quantity="3", note="")


@ends("corrected")
def mended_only_in_its_note(cast):
    return decide(cast, send(cast, {"note": "?" * 2001}), "record", note="?")


@ends("accepted")
def recorded_as_it_was(cast):
    Source.objects.filter(code="417").update(active=False)
    sent = decide(cast, send(cast, {"source": "417", "quantity": "4"}), "record")
    Source.objects.filter(code="417").update(active=True)
    return sent


@ends("discarded")
def discarded(cast):
    return decide(cast, not_valid(cast), "discard")


@ends("held")
def reopened(cast):
    return reverse(cast, discarded(cast))


@ends("held")
def with_a_wrong_clock(cast):
    return send(cast, saved_at=0)


@ends("held")
def with_a_slip_in_use(cast):
    send(cast, {"reference": "103"})
    return send(cast, {"reference": "103", "quantity": "5"})


@ends("held")
def in_conflict(cast):
    return send(cast, {"quantity": "6"}, key=accepted(cast)["key"], number=2)


@ends("accepted")
def recorded_separately(cast):
    return decide(cast, in_conflict(cast), "record")


@ends("void")
def recorded_separately_and_voided(cast):
    act(cast, "void", dispute_of(sent := recorded_separately(cast)).result)
    return sent


@ends("held")
def recorded_separately_and_reversed(cast):
    return reverse(cast, recorded_separately(cast))


@ends("corrected")
def used_as_a_correction(cast):
    return decide(cast, in_conflict(cast), "correct")


@ends("discarded")
def called_a_mistake(cast):
    page = cast.amina.get(dispute_of(sent := in_conflict(cast)).get_absolute_url())
    done(cast.amina.send(form_in(page) | {"meant": "mistake"}))
    return sent


@ends("accepted")
def asked_about(cast):
    return ask(cast, None, quantity="7")


@ends("corrected")
def changed_on_request(cast):
    return ask(cast, "apply", quantity="8")


@ends("accepted")
def left_despite_a_request(cast):
    return ask(cast, "decline", quantity="9")


@ends("void")
def withdrawn(cast):
    return ask(cast, "apply", withdraw="yes")


@ends("accepted")
def judged_real(cast):
    return twins(cast, "both-real")


@ends("void")
def judged_a_duplicate(cast):
    return twins(cast, "void-record")
