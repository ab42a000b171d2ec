"""Working the console in Chromium."""

from playwright.async_api import expect

MARK_LEAVING = """navigation.onnavigate = ({ destination }) => {
    if (!destination.sameDocument) document.documentElement.dataset.leaving = "";
}"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def log_in(shop, page):
    token = await shop.session("Ann", "admin")
    await page.context.add_cookies([{"name": "huoji_session", "value": token, "url": shop.url}])


async def click(element):
    """Clicks, and waits for the form's answer and for the page that follows, with its scripts.

    The console sends forms by script and only then moves on, which Playwright's own click does not wait for.
    """
    await element.click()
    await expect(element.page.locator("form[aria-busy], html[data-leaving]")).to_have_count(0)
    await element.page.wait_for_load_state()
