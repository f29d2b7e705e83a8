import secrets

from django.db import models


def new_key() -> str:
    return secrets.token_hex(32)


class LinkKey(models.Model):
    """It signs sources' links. It is in the database, so that printed cards outlive the machine.

    The oldest signs. There is more than one only after a restore, which keeps those of both sides.
    """

    key = models.CharField(max_length=64, primary_key=True, default=new_key)
    made_at = models.DateTimeField()


class ReplacedLink(models.Model):
    """A source's links of an earlier generation no longer work. Until it has a row, its generation is 0."""

    code = models.CharField(max_length=64, primary_key=True, help_text="A restore may change a source's id.")
    generation = models.BigIntegerField()
