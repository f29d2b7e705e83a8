"""What every command shares: a migrated database, and one-line failures."""

import gc
import os
import signal
import sys
from argparse import ArgumentTypeError
from contextlib import suppress
from datetime import date
from typing import Any, NoReturn

from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.management.base import OutputWrapper
from django.db import Error

from records.guard.answers import Invalid
from records.management.terminal import Output, StatusLine
from records.site import preferences, schema
from records.values import times
from records.values.text import storable


class SiteCommand(BaseCommand):
    reads_many_rows = False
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

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            self.stderr.write("\nInterrupted.")
            sys.exit(128 + signal.SIGINT)

    def execute(self, *args: Any, **options: Any) -> Any:
        stdout, stderr = options.pop("stdout", None) or sys.stdout, options.pop("stderr", None) or sys.stderr
        status, style = StatusLine(OutputWrapper(stderr)), self.stderr.style_func
        self.stdout, self.stderr, self.progress = Output(stdout, status), Output(stderr, status), status.show
        self.stderr.style_func = style
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Invalid as error:
            raise CommandError(" ".join(storable(str(error)).split())) from None
        except BrokenPipeError:  # As with `| head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise CommandError(f"{error.strerror or error}{where}") from None
        except Error as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error
        finally:
            status.show("")

    def prepare(self) -> None:
        migrate()
        preferences.load()
        if self.reads_many_rows:
            # A batch makes thousands of objects and no cycles. Looking for some took a sixth of the time.
            gc.set_threshold(100_000)


def migrate(*, only_if_new: bool = False) -> None:
    if schema.is_new() if only_if_new else schema.is_behind():
        call_command("migrate", verbosity=0, skip_checks=True)


def day(text: str) -> date:
    """The type of an argument."""
    with suppress(ValueError):
        if times.parse(text):  # It refuses a year that could overflow.
            return date.fromisoformat(text)
    raise ArgumentTypeError("give a date such as 2026-03-31")
