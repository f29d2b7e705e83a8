import argparse

from tools import scratch
from tools.browsers import story
from tools.browsers.drivers import BROWSERS, DriverError

parser = argparse.ArgumentParser(
    prog="bin/browsers",
    description="Record with no signal in Firefox and WebKit, and check that each entry arrives once. "
    "As root on Debian it installs them. TEST_FIREFOX and TEST_WEBKIT name programs that it does not find.",
)
parser.add_argument("--only", nargs="+", choices=BROWSERS, default=list(BROWSERS))

failed = False
for name in parser.parse_args().only:
    try:
        with scratch.on("sqlite") as where, BROWSERS[name]() as browser:
            print(name, browser.version, flush=True)
            for step in story.play(browser, where.site()):
                print(f"  ok  {step}", flush=True)
    except (story.Failed, DriverError) as error:
        print(f"  FAILED in {name}: {error}", flush=True)
        failed = True
raise SystemExit(failed)
