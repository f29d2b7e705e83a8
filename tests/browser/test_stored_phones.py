from tests.browser.steps import pending, sign_in
from tests.releases import each_release
from tools.site import eventually


@each_release
def test_a_phone_as_a_release_left_it_sends_all_that_it_holds(browser, site, release):
    release.open_in(site)
    site.serve("--no-worker")
    origin = {"origin": site.url, "localStorage": [], "indexedDB": release.read("phone.json")}
    with browser.new_context(base_url=site.url, storage_state={"cookies": [], "origins": [origin]}) as phone:
        page = phone.new_page()
        page.goto("/accounts/login/?next=/records/new/")
        sign_in(page, "amina")
        eventually(lambda: page.wait_for_timeout(50) or release.has_all_photos(site))
        pending(page, 0, timeout=60_000)
    release.check_phones_entries_are_in(site)
