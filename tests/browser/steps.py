def fill(page, quantity="12.5", source="00417", type="milk"):
    page.select_option("#type", type)
    page.fill("#source", source)
    page.fill("#quantity", quantity)


def save(page, **options):
    page.get_by_role("button", name="Save", exact=True).click(**options)
