"""What the tests of several views share."""

# The first job or explanation on a machine compiles the kernels.
COMPILING = 120_000


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def products(page):
    return region(page, "Products").locator(".products > li")


def offers(page):
    return region(page, "Offers").locator("tbody tr")


def hits(page):
    return region(page, "Hits").locator(".hits > li")


def notices(page):
    return page.locator("#notices")


def sign_in(page, typed):
    for label, value in typed.items():
        page.get_by_role("dialog").get_by_label(label).fill(value)
    page.keyboard.press("Enter")


def sent(page, route):
    """The list into which the page's POSTs to a route will be put."""
    bodies = []

    def note(request):
        if request.method == "POST" and request.url.partition("?")[0].endswith(route):
            bodies.append(request.post_data_json)

    page.on("request", note)
    return bodies


def lose_one_reply(page, route):
    """The sidecar does what is asked, and the page never hears of it."""

    def lose(intercepted):
        intercepted.fetch()
        intercepted.abort()

    page.route(lambda url: url.endswith(f"/{route}?"), lose, times=1)


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth === innerWidth")
