"""A long command's progress: one line on standard error, rubbed out before anything else is written."""

from typing import Any

from django.core.management.base import OutputWrapper

OVER_THE_LINE = "\r\x1b[K"


class StatusLine:
    """Only on a terminal, so that a pipe or cron's mail gets nothing but the answer."""

    def __init__(self, stderr: OutputWrapper) -> None:
        self._stderr, self._wanted, self._shown = stderr, stderr.isatty(), ""

    def show(self, text: str) -> None:
        if self._wanted and text != self._shown:
            self._stderr.write(OVER_THE_LINE + text, style_func=str, ending="")
            self._stderr.flush()
            self._shown = text


class Output(OutputWrapper):
    """Standard output or error, which may share the terminal with that line."""

    def __init__(self, stream: Any, status: StatusLine) -> None:
        super().__init__(stream)
        self._status = status

    def write(self, *arguments: Any, **options: Any) -> None:  # type: ignore[override]
        if self.isatty():
            self._status.show("")
        super().write(*arguments, **options)
