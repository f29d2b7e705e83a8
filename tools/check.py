"""Everything that bin/test runs, and a plain account of what passed, failed or could not run."""

import os
import subprocess
import sys
import tempfile

from tools import postgres, programs

results: dict[str, str] = {}


def step(title: str, *command: str, **settings: str) -> None:
    print(f"\n== {title}", flush=True)
    status = subprocess.run(command, env=os.environ | settings, check=False).returncode
    # With arguments, a pass may select no test (pytest's 5); without, that is a failure.
    results[title] = "passed" if status == 0 else "no test" if status == 5 and sys.argv[1:] else "FAILED"


def pytest(title: str, marks: str, **settings: str) -> None:
    step(title, "pytest", "-q", "-n", "auto", "--maxprocesses=4", "-m", marks, *sys.argv[1:], **settings)


def available(title: str, program: programs.Program) -> bool:
    if not program.obtain():
        results[title] = f"NOT RUN: {program.advice()}"
    return title not in results


def main() -> int:
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    step("ruff lint", "ruff", "check")
    step("ruff format", "ruff", "format", "--check")
    with tempfile.TemporaryDirectory() as scratch:  # mypy loads the settings, which make a data directory.
        step("mypy", "mypy", COUNTERFOIL_DATA_DIR=scratch, DATABASE_URL="")
    step("import direction", "lint-imports", "--no-cache")
    if available("script checks and axe", programs.NPM):
        npm = str(programs.NPM.require())
        step("script tools", npm, "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts")
        step("script lint", npm, "run", "--silent", "lint")
        step("script types", npm, "run", "--silent", "types")
    available("tests behind Caddy", programs.CADDY)
    pytest("tests on SQLite", "not browser", TEST_DATABASE_URL="")
    if available("tests on PostgreSQL", programs.POSTGRES):
        with postgres.cluster("-c fsync=off -c max_connections=200") as server:
            path = f"{server.programs}{os.pathsep}{os.environ['PATH']}"  # For pg_dump.
            pytest("tests on PostgreSQL", "not browser", TEST_DATABASE_URL=server.url, PATH=path)
        if not sys.argv[1:]:
            short = ["--submissions=5000", "--only", "direct", "sqlite", "unguarded"]
            step("short fault run", sys.executable, "-m", "tools.faults", *short)
    if available("tests in Chromium", programs.CHROMIUM):
        pytest(
            "tests in Chromium",
            "browser" if programs.NPM.find() else "browser and not axe",
            TEST_DATABASE_URL="",
        )

    print()
    for title, result in results.items():
        print(f"{title:<24}{result}")
    bad = ("FAILED", "NOT RUN") if os.environ.get("CI") == "true" else ("FAILED",)
    return any(result.startswith(bad) for result in results.values())


if __name__ == "__main__":
    sys.exit(main())
