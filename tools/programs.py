"""Find the outside programs that the tests need, and install those that are missing where we may."""

import glob
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    title: str
    setting: str
    names: tuple[str, ...]
    usual_places: tuple[str, ...]
    debian_packages: tuple[str, ...]

    def find(self) -> Path | None:
        if chosen := os.environ.get(self.setting):
            return Path(chosen) if os.path.isfile(chosen) else None
        on_path = map(shutil.which, self.names)
        elsewhere = (
            path for pattern in self.usual_places for path in sorted(glob.glob(pattern), reverse=True)
        )
        found = next(filter(None, [*on_path, *elsewhere]), None)
        return Path(found) if found else None

    def obtain(self) -> Path | None:
        if not self.find() and self.setting not in os.environ:
            self._install()
        return self.find()

    def require(self) -> Path:
        if not (path := self.obtain()):
            raise SystemExit(self.advice())
        return path

    def advice(self) -> str:
        return (
            f"{self.title} was not found. Install it, or set {self.setting} to the path of {self.names[0]}."
        )

    def _install(self) -> None:
        # Never ask for a password: only root may install, or CI with a sudo that needs none.
        as_root = [] if os.geteuid() == 0 else ["sudo", "-n"] if os.environ.get("CI") == "true" else None
        if as_root is None or not all(map(shutil.which, ["apt-get", *as_root[:1]])):
            return
        print(f"Installing {self.title}", flush=True)
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=False)
        install = [*apt, "install", "-y", "--no-install-recommends", *self.debian_packages]
        subprocess.run(install, check=False, stdout=subprocess.DEVNULL)


POSTGRES = Program(
    "PostgreSQL",
    "TEST_INITDB",
    ("initdb",),
    (
        "/usr/lib/postgresql/*/bin/initdb",
        "/usr/pgsql-*/bin/initdb",
        "/opt/homebrew/opt/postgresql*/bin/initdb",
        "/Applications/Postgres.app/Contents/Versions/*/bin/initdb",
    ),
    ("postgresql",),
)
CHROMIUM = Program(
    "Chromium",
    "TEST_CHROMIUM",
    ("chromium", "chromium-browser", "google-chrome"),
    (
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
    ("chromium", "fonts-dejavu-core"),
)
NPM = Program("npm", "TEST_NPM", ("npm",), (), ("npm",))
CURL = Program("curl", "TEST_CURL", ("curl",), (), ("curl",))
PGBOUNCER = Program("PgBouncer", "TEST_PGBOUNCER", ("pgbouncer",), ("/usr/sbin/pgbouncer",), ("pgbouncer",))
CADDY = Program("Caddy", "TEST_CADDY", ("caddy",), (), ("caddy",))
PS = Program("ps", "TEST_PS", ("ps",), (), ("procps",))
FIREFOX = Program("Firefox", "TEST_FIREFOX", ("firefox-esr", "firefox"), (), ("firefox-esr",))
WEBKIT = Program("WebKit's driver", "TEST_WEBKIT", ("WebKitWebDriver",), (), ("webkit2gtk-driver",))
XVFB = Program("Xvfb", "TEST_XVFB", ("xvfb-run",), (), ("xvfb", "xauth"))
