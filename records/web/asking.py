"""A form that acts through the guard, and may first be asked whether its quantity is right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse

from accounts.access import Request
from records.guard.answers import Answer, Implausible
from records.web import actions
from records.web.actions import Attempted


@dataclass(frozen=True)
class Asked(Attempted):
    question: Implausible | None = None

    def render(self, request: Request, template: str, context: dict[str, Any]) -> HttpResponse:
        return super().render(request, template, context | {"question": self.question})


def handle(
    request: Request,
    act: Callable[[], Answer],
    show: Callable[[Attempted], HttpResponse],
    *,
    done: str = "",
    query: str = "",
) -> HttpResponse:
    """As `actions.handle`. The page's form includes records/_question.html."""
    if request.method != "POST":
        return show(Attempted())
    answer = act()
    if isinstance(answer, Implausible):
        return show(Asked(422, question=answer))
    return actions.handle(request, lambda: answer, show, done=done, query=query)
