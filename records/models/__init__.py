from records.models.catalog import Source, Type
from records.models.disputes import Dispute
from records.models.events import Event, Progress
from records.models.handovers import Handover, HandoverLine
from records.models.phones import Phone
from records.models.records import Record
from records.models.tokens import Attempt, Channel, Token

__all__ = [
    "Attempt",
    "Channel",
    "Dispute",
    "Event",
    "Handover",
    "HandoverLine",
    "Phone",
    "Progress",
    "Record",
    "Source",
    "Token",
    "Type",
]
