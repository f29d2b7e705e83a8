"""Forget what no longer matters. A spent token always matters: a retry may come after years."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from accounts.models import SignIn, SignInLink
from records.db import transactions
from records.models import Attempt, BulkDecision, Job, Token, Try, Upload

EXPIRED_TOKENS_KEPT = timedelta(days=30)
ATTEMPTS_KEPT = timedelta(days=400)
TRIES_KEPT = timedelta(days=30)
BATCH = 500  # Short transactions, so that no collector waits behind one.


def purge(*, now: datetime) -> None:
    _delete(Token.objects.filter(state=Token.State.OPEN, expires_at__lt=now - EXPIRED_TOKENS_KEPT))
    _delete(Attempt.objects.filter(at__lt=now - ATTEMPTS_KEPT))
    _delete(Try.objects.filter(at__lt=now - TRIES_KEPT))
    _delete(Job.objects.filter(finished_at__lt=now - timedelta(days=30)))
    _delete(BulkDecision.objects.filter(job=None, made_at__lt=now - timedelta(days=7)))
    _delete(Upload.objects.filter(at__lt=now - timedelta(days=1)))
    _delete(SignInLink.objects.filter(expires_at__lt=now - timedelta(days=30)))
    _delete(SignIn.objects.filter(expire_date__lt=now))


def _delete(rows: QuerySet) -> None:
    while batch := list(rows.values_list("pk", flat=True)[:BATCH]):
        # The filter is applied again, in case a token was spent since it was listed.
        with transactions.unhurried():
            rows.filter(pk__in=batch).delete()
