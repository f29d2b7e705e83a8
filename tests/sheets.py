from records.models import Source
from tests.helpers import form_in


def filled(page, stops=None, blanks=()):
    """A sheet's form. A stop, by its code, has a quantity or some cells. A blank row has its cells."""
    form, typed = form_in(page), {}
    for code, cells in (stops or {}).items():
        start = f"quantity.s{Source.objects.get(code=code).id}-"
        [row] = [name.removeprefix("quantity.") for name in form if name.startswith(start)]
        typed[row] = {"quantity": cells} if isinstance(cells, str) else cells
    empty = [name.removeprefix("source.") for name in form if name.startswith("source.") and not form[name]]
    typed |= dict(zip(empty, blanks, strict=False))
    return form | {f"{field}.{row}": text for row, cells in typed.items() for field, text in cells.items()}


def ticked(page):
    """With every question on the page answered yes."""
    ticks = {}
    for row in page.context["returned"]:
        if row.question:
            ticks[f"sure.{row.name}"] = row.question.confirmation
        if row.offer is not None:
            ticks[f"another.{row.name}"] = row.offer
    assert ticks and all(f'name="{name}"' in page.text for name in ticks)
    return form_in(page) | ticks
