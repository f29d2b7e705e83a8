"""What every command shares: a migrated database, and one-line failures."""

import fcntl
from typing import Any, NoReturn

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from records.outcomes import Invalid


class SiteCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        if parser.called_from_command_line:

            def one_line(message: str) -> NoReturn:
                parser.exit(2, f"{subcommand}: {message}\n")

            parser.error = one_line  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Invalid as error:
            raise CommandError(str(error)) from None
        except Error as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error

    def prepare(self) -> None:
        migrate()


def migrate() -> None:
    # Two commands may start at once on a fresh directory.
    with open(settings.DATA_DIR / "migrate.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
