"""Everything that bin/test runs, and a plain account of what passed, failed or could not run."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from tools import postgres, programs

NO_TEST_SELECTED = 5  # An exit status of pytest's.
LEFT_OUT = {
    "quick": "tests marked slow or process, PostgreSQL, the fault run and Chromium",
    "tests": "lint, types, PostgreSQL and the fault run",
}


def options() -> tuple[str, list[str]]:
    """How much to run, and the arguments for pytest."""
    parser = argparse.ArgumentParser("bin/test", epilog="Other arguments go to pytest.", allow_abbrev=False)
    for extent, left_out in LEFT_OUT.items():
        about = f"leave out {left_out}"
        parser.add_argument(f"--{extent}", dest="extent", action="store_const", const=extent, help=about)
    known, rest = parser.parse_known_args()
    return known.extent or "all", rest


class Run:
    def __init__(self, pytest_arguments: list[str]) -> None:
        self.pytest_arguments = pytest_arguments
        self.results: dict[str, str] = {}
        self.complaints: list[str] = []

    def step(self, title: str, *command: str, **settings: str) -> None:
        print(f"\n== {title}", flush=True)
        status = subprocess.run(command, env=os.environ | settings, check=False).returncode
        self.results[title] = "FAILED" if status else "passed"
        if status == NO_TEST_SELECTED and self.pytest_arguments:  # With no arguments, that is a failure.
            self.results[title] = "no test"

    def quiet_step(self, title: str, *command: str, **settings: str) -> None:
        """It runs beside the tests, so what it prints is kept until the end, and shown if it failed."""
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
        self.results[title] = "FAILED" if done.returncode else "passed"
        if done.returncode:
            self.complaints.append(f"\n== {title}\n{done.stdout}{done.stderr}")

    def pytest(self, title: str, marks: str, database: str = "", **settings: str) -> None:
        command = ["pytest", "-q", "-n", "auto", "--maxprocesses=4", "--dist=worksteal", "-m", marks]
        self.step(title, *command, *self.pytest_arguments, TEST_DATABASE_URL=database, **settings)

    def available(self, title: str, program: programs.Program) -> bool:
        if not program.obtain():
            self.results[title] = f"NOT RUN: {program.advice()}"
        return title not in self.results

    def report(self) -> bool:
        """Whether anything is wrong."""
        print(*self.complaints, sep="\n")
        for title, result in self.results.items():
            print(f"{title:<24}{result}")
        bad = ("FAILED", "NOT RUN") if os.environ.get("CI") == "true" else ("FAILED",)
        return any(result.startswith(bad) for result in self.results.values())


def check_source(run: Run) -> None:
    run.quiet_step("ruff lint", "ruff", "check")
    run.quiet_step("ruff format", "ruff", "format", "--check")
    with tempfile.TemporaryDirectory() as scratch:  # mypy loads the settings, which make a data directory.
        run.quiet_step("mypy", "mypy", COUNTERFOIL_DATA_DIR=scratch, DATABASE_URL="")
    run.quiet_step("import direction", "lint-imports", "--no-cache")
    run.quiet_step("template format", "djlint", "templates", "--check")
    run.quiet_step("template lint", "djlint", "templates", "--lint")


def check_scripts(run: Run, names: list[str]) -> None:
    """These are the names of scripts in package.json."""
    npm = str(programs.NPM.require())
    run.quiet_step("script tools", npm, "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts")
    for name in names:
        run.quiet_step(f"script {name}", npm, "run", "--silent", name)


def check_postgresql(run: Run) -> None:
    run.available("tests behind PgBouncer", programs.PGBOUNCER)
    with postgres.cluster("-c fsync=off -c max_connections=200") as server:
        path = f"{server.programs}{os.pathsep}{os.environ['PATH']}"  # For pg_dump.
        run.pytest("tests on PostgreSQL", "not browser", server.url, PATH=path)
    if not run.pytest_arguments:
        short = ["--submissions=5000", "--only", "direct", "sqlite", "unguarded"]
        run.step("short fault run", sys.executable, "-m", "tools.faults", *short)


def main() -> int:
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    extent, pytest_arguments = options()
    run = Run(pytest_arguments)
    has_npm = run.available("script checks and axe", programs.NPM)
    if extent != "quick":
        run.available("tests behind Caddy", programs.CADDY)

    with ThreadPoolExecutor(1) as beside:
        checks = [] if extent == "tests" else [beside.submit(check_source, run)]
        if has_npm:
            names = ["test"] if extent == "tests" else ["lint", "types", "test"]
            checks.append(beside.submit(check_scripts, run, names))
        run.pytest(
            "tests on SQLite", "not (browser or process or slow)" if extent == "quick" else "not browser"
        )
    for check in checks:
        check.result()  # A tool that could not be started must not pass unnoticed.

    if extent == "all" and run.available("tests on PostgreSQL", programs.POSTGRES):
        check_postgresql(run)
    if extent != "quick" and run.available("tests in Chromium", programs.CHROMIUM):
        run.pytest("tests in Chromium", "browser" if has_npm else "browser and not axe")

    wrong = run.report()
    if extent in LEFT_OUT:
        print(f"\nLeft out: {LEFT_OUT[extent]}. Plain bin/test runs everything.")
    return wrong


if __name__ == "__main__":
    sys.exit(main())
