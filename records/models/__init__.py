from records.models.catalog import Source, Type
from records.models.disputes import Dispute
from records.models.records import Event, Record
from records.models.tokens import Attempt, Channel, Token

__all__ = ["Attempt", "Channel", "Dispute", "Event", "Record", "Source", "Token", "Type"]
