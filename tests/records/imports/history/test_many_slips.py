from records.imports.history import runs
from records.models import Dispute, Record


def test_one_slip_in_use_among_a_whole_batch_of_them_holds_only_its_own_row(bring, amina):
    amina.record(reference="R7")
    rows = [f"amina,417,{n + 1},2015-03-30,R{n}" for n in range(runs.BATCH)]
    bring(*rows, headings="collector,source,quantity,collected_at,reference")
    assert (Dispute.objects.get().content["reference"], Record.objects.count()) == ("R7", runs.BATCH)
