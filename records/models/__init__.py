from records.models.bulk import BulkDecision
from records.models.catalog import Catalog, Source, Type
from records.models.disputes import Dispute
from records.models.events import Cursor, Event
from records.models.handovers import Handover, HandoverLine
from records.models.imports import Import
from records.models.jobs import Job, Part
from records.models.pay import LostPeriod, Payment, Period, PeriodLine, Rate
from records.models.phones import Phone
from records.models.photos import Photo
from records.models.records import Record
from records.models.restores import Carryover, LostRecord
from records.models.rounds import Edition, Loan, Round, Stop
from records.models.site import Counter, DailyBackup, Milestone, Preference, Restoration, Upload
from records.models.source_links import LinkKey, ReplacedLink
from records.models.tokens import Attempt, Channel, Token
from records.models.webhooks import Delivery, Endpoint, Try

__all__ = [
    "Attempt",
    "BulkDecision",
    "Carryover",
    "Catalog",
    "Channel",
    "Counter",
    "Cursor",
    "DailyBackup",
    "Delivery",
    "Dispute",
    "Edition",
    "Endpoint",
    "Event",
    "Handover",
    "HandoverLine",
    "Import",
    "Job",
    "LinkKey",
    "Loan",
    "LostPeriod",
    "LostRecord",
    "Milestone",
    "Part",
    "Payment",
    "Period",
    "PeriodLine",
    "Phone",
    "Photo",
    "Preference",
    "Rate",
    "Record",
    "ReplacedLink",
    "Restoration",
    "Round",
    "Source",
    "Stop",
    "Token",
    "Try",
    "Type",
    "Upload",
]
