"""How the tests find things on the page."""

REVENUE = "postgres://warehouse:5432.dwh.mart/revenue"


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drawn(page, name):
    return link(page.locator(".canvas"), name)


def press(page, name):
    """Follow a link of the graph, which may lie outside the part that is shown."""
    drawn(page, name).dispatch_event("click")


def follow(page, found):
    """Wait for the next view, since the one that is left may have the same words and links."""
    found.click()
    page.locator("main[aria-busy=false]").wait_for()


def tab(page, name):
    follow(page, link(page.get_by_role("navigation"), name))


def enter(field, text):
    field.fill(text)
    field.press("Enter")
