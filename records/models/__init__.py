from records.models.catalog import Source, Type
from records.models.disputes import Dispute
from records.models.events import Event, Progress
from records.models.handovers import Handover, HandoverLine
from records.models.phones import Phone
from records.models.records import Record
from records.models.site import Restoration, Upload
from records.models.tokens import Attempt, Channel, Token
from records.models.webhooks import Delivery, Endpoint, Try

__all__ = [
    "Attempt",
    "Channel",
    "Delivery",
    "Dispute",
    "Endpoint",
    "Event",
    "Handover",
    "HandoverLine",
    "Phone",
    "Progress",
    "Record",
    "Restoration",
    "Source",
    "Token",
    "Try",
    "Type",
    "Upload",
]
