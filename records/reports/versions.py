"""Records as they stood at an earlier version. Each version's event holds it whole."""

import copy
from collections.abc import Sequence

from records.models import Event, HandoverLine, Record, Source, Type
from records.values import fields


def as_they_stood(versions: Sequence[tuple[Record, Event]]) -> list[Record]:
    """A copy of each record, with the content that its event holds. The copies are for showing only."""
    stored = [fields.load(event.data) for _, event in versions]
    types = {type.code: type for type in Type.objects.all()}
    named = Source.objects.filter(code__in={values["source"] for values in stored})
    sources = {source.code: source for source in named}
    copies = []
    for (record, event), values in zip(versions, stored, strict=True):
        then = copy.copy(record)
        found = {"type": types[values["type"]], "source": sources[values["source"]]}
        for name, value in (values | found).items():
            setattr(then, name, value)
        then.version, then.status = event.data["version"], event.data["status"]
        copies.append(then)
    return copies


def as_signed(lines: Sequence[HandoverLine]) -> list[tuple[HandoverLine, Record]]:
    """Each line, with its record at the version that was signed for."""
    events = Event.objects.filter(
        record__in=[line.record_id for line in lines], version__in={line.version for line in lines}
    )
    made = {(event.record_id, event.version): event for event in events}
    signed = as_they_stood([(line.record, made[line.record_id, line.version]) for line in lines])
    return list(zip(lines, signed, strict=True))
