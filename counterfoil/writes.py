"""The register of writes: every route that changes something, keyed by URL name."""

from dataclasses import dataclass
from enum import StrEnum


class Guard(StrEnum):
    TOKEN = "token"
    VERSION = "token and version"
    CONSTRAINT = "constraint"
    REPEATABLE = "naturally repeatable"


@dataclass(frozen=True)
class Write:
    does: str
    unguarded_cost: str
    guard: Guard


REGISTER = {
    "record-new": Write("Mints a token", "One unused token, purged later", Guard.REPEATABLE),
    "records": Write("Records a collection", "A collection counted and paid twice", Guard.TOKEN),
    "sync": Write("Takes a phone's queued entries", "Collections counted and paid twice", Guard.TOKEN),
    "phone-photo": Write("Takes the photo of a phone's entry", "A record's proof replaced", Guard.CONSTRAINT),
    "ops-rescue": Write("Imports a rescue file", "Every entry held twice", Guard.TOKEN),
    "ops-retire-phone": Write("Stops waiting for a phone", "None", Guard.REPEATABLE),
    "ops-restores": Write("Notes that access was reviewed after a restore", "None", Guard.REPEATABLE),
    "dispute": Write(
        "Answers one's own conflict, writes a note on a held entry, or takes back a request",
        "A second record",
        Guard.VERSION,
    ),
    "report": Write(
        "Asks to correct or withdraw a record, or changes that request",
        "Two requests to judge",
        Guard.VERSION,
    ),
    "record-photo": Write("Adds a record's photo", "A record's proof replaced", Guard.CONSTRAINT),
    "dispute-photo": Write("Adds a held entry's photo", "A record's proof replaced", Guard.CONSTRAINT),
    "ops-slip": Write("Enters a paper slip", "A collection counted and paid twice", Guard.TOKEN),
    "ops-sheet": Write("Enters a paper sheet", "A round counted and paid twice", Guard.TOKEN),
    "ops-correct": Write("Corrects a record", "A later correction overwritten", Guard.VERSION),
    "ops-selected": Write(
        "Approves, corrects, voids or reinstates the selected records", "A later change undone", Guard.VERSION
    ),
    "ops-dispute": Write("Decides a dispute", "A second record, or both twins voided", Guard.VERSION),
    "ops-bulk-choose": Write(
        "Keeps the preview of a decision for many", "One unused preview, purged later", Guard.REPEATABLE
    ),
    "ops-bulk": Write("Decides many disputes", "Second records, or every twin voided", Guard.VERSION),
    "ops-reopen": Write("Reverses a decision", "A later decision reversed", Guard.VERSION),
    "ops-sign": Write("Signs a handover", "The same money signed for twice", Guard.VERSION),
    "ops-write-off": Write("Writes off what a collector owes", "A debt forgiven twice", Guard.VERSION),
    "ops-close": Write("Closes a period", "Every source paid twice", Guard.VERSION),
    "setup-rates": Write("Sets or removes a type's rate", "A later rate overwritten", Guard.VERSION),
    "ops-round-new": Write("Adds a round", "An error after a success", Guard.TOKEN),
    "ops-round": Write(
        "Changes, retires or brings back a round", "A later change overwritten", Guard.VERSION
    ),
    "ops-round-lend": Write(
        "Lends a round for a day, or takes it back", "A later stand-in replaced", Guard.VERSION
    ),
    "ops-rounds-upload": Write(
        "Keeps a file of rounds for its preview", "None: it is stored by its digest", Guard.REPEATABLE
    ),
    "ops-rounds-import": Write("Imports rounds", "A later change overwritten", Guard.VERSION),
    "api-records": Write("Records a collection", "A collection counted and paid twice", Guard.TOKEN),
    "api-record": Write("Corrects a record", "A later correction overwritten", Guard.VERSION),
    "api-void": Write("Voids a record", "A reinstated record voided again", Guard.VERSION),
    "api-photo": Write("Adds a record's photo", "A record's proof replaced", Guard.CONSTRAINT),
    "setup-site": Write(
        "Sets the time zone, locale and country", "A later choice overwritten", Guard.VERSION
    ),
    "setup-backup": Write("Downloads a backup", "A second file", Guard.REPEATABLE),
    "setup-types": Write("Adds a type", "Totals split between two types", Guard.TOKEN),
    "setup-type": Write(
        "Changes or retires a type or its fields", "A later change overwritten", Guard.VERSION
    ),
    "setup-sources": Write("Adds a source", "A statement split between two sources", Guard.TOKEN),
    "setup-source": Write(
        "Changes, retires or merges a source, or replaces its link",
        "A second merge, or a later change overwritten",
        Guard.VERSION,
    ),
    "setup-upload": Write(
        "Keeps a file for its preview", "None: it is stored by its digest", Guard.REPEATABLE
    ),
    "setup-history": Write(
        "Keeps a file of records for its preview", "None: it is stored by its digest", Guard.REPEATABLE
    ),
    "setup-history-preview": Write("Imports records", "Years of collections counted twice", Guard.TOKEN),
    "setup-history-import": Write("Voids an import", "Reinstated records voided again", Guard.VERSION),
    "setup-import": Write("Imports sources", "Every source with a made code added twice", Guard.TOKEN),
    "setup-people": Write(
        "Adds people, or enables an import's collectors", "An error after a success", Guard.TOKEN
    ),
    "setup-person": Write("Changes a person, or signs them out", "A later sign-in ended too", Guard.VERSION),
    "setup-codes": Write("Makes QR sign-ins", "A live code that nobody knows of", Guard.CONSTRAINT),
    "link": Write("Spends a one-time link", "A second admin, or a second phone signed in", Guard.CONSTRAINT),
    "language": Write("Sets one's own language", "None", Guard.REPEATABLE),
    "setup-keys": Write("Makes or revokes an API key", "A key that nobody knows of", Guard.TOKEN),
    "setup-webhooks": Write("Adds an endpoint", "Every event sent twice", Guard.TOKEN),
    "setup-webhook": Write(
        "Tests, switches, resends to or removes an endpoint",
        "An event sent again, or a later switch undone",
        Guard.VERSION,
    ),
    "login": Write("Signs in", "None", Guard.REPEATABLE),
    "resume": Write("Signs in and shows what was typed", "None", Guard.REPEATABLE),
    "logout": Write("Signs out", "None", Guard.REPEATABLE),
    "password": Write("Sets one's own password", "None: the old password no longer fits", Guard.REPEATABLE),
}
