import os
from types import SimpleNamespace

import hypothesis
import pytest
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.contenttypes.management import create_contenttypes
from django.db import connection
from django.db.models.signals import post_migrate

from accounts.models import User
from records.catalog import search
from records.db import transactions
from records.models import Source, Type
from records.site import preferences
from tests.helpers import PASSWORD, Person, without_triggers
from tools import postgres
from tools.site import Site

# The same examples every time, and none fails because the machine is slow.
hypothesis.settings.register_profile(
    "ours",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("ours")


def pytest_collection_modifyitems(items):
    for item in items:
        if "new_site" in item.fixturenames:
            item.add_marker(pytest.mark.process)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    # The database is emptied between tests, which its triggers forbid.
    operations = type(connection.ops)  # Each thread has a connection of its own.
    flush = operations.execute_sql_flush

    def flush_anyway(self, statements):
        with without_triggers():
            flush(self, statements)

    operations.execute_sql_flush = flush_anyway
    # Most of a flush's time goes on making these again, and nothing here reads them.
    post_migrate.disconnect(create_contenttypes)
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


@pytest.fixture(autouse=True)
def own_preferences(monkeypatch):
    """A process keeps those that it last read, and the next test has another database."""
    monkeypatch.setattr(preferences, "_loaded", {})
    for name in ("SITE_NAME", "SITE_CONTACT", "SOURCE_WORD", "RELEASE"):
        monkeypatch.setattr(settings, name, getattr(settings, name))


@pytest.fixture
def cast(transactional_db):
    """Two collectors, two operators and an admin; three types; three sources. Commits are real."""
    Type.objects.create(code="milk", name="Milk", unit="L", decimals=2)
    Type.objects.create(code="cash", name="Cash", unit="KES", decimals=0)
    Type.objects.create(code="gold", name="Gold", unit="g", decimals=3)
    for code, name in [("00417", "Mary Kamau"), ("00418", "José Njoroge"), ("417", "Hill Farm")]:
        search.index(Source(code=code, name=name, area="Limuru")).save()
    roles = {
        "amina": "collector",
        "brian": "collector",
        "olive": "operator",
        "oscar": "operator",
        "ada": "admin",
    }
    return SimpleNamespace(**{username: _person(username, role) for username, role in roles.items()})


def _person(username, role):
    return Person(User.objects.create(username=username, role=role, password=make_password(PASSWORD)))


@pytest.fixture
def amina(cast):
    return cast.amina


@pytest.fixture
def brian(cast):
    """The outsider: a collector with no claim on Amina's records."""
    return cast.brian


@pytest.fixture
def olive(cast):
    return cast.olive


@pytest.fixture
def ada(cast):
    return cast.ada


@pytest.fixture
def vera(cast):
    """A viewer. She joins the cast only where a test asks for her."""
    cast.vera = _person("vera", "viewer")
    return cast.vera


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(transactions, "LOCK_WAIT_MS", 200)
    connection.close()  # The wait is set on the connection.
    yield
    connection.close()


@pytest.fixture
def new_site(tmp_path):
    """Makes empty installations, each with a database of its own, of the kind under test."""
    sites = []

    def make(**settings):
        home, url = tmp_path / f"site{len(sites)}", os.environ["DATABASE_URL"]
        home.mkdir()
        sites.append(Site(home, url and postgres.new_database(url), **settings))
        return sites[-1]

    yield make
    for site in sites:
        site.kill()


@pytest.fixture
def site(new_site):
    return new_site()
