import sys
import tomllib

from counterfoil import cli
from tools.site import ROOT


def test_the_version_is_the_releases(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["counterfoil", "--version"])
    cli.main()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert capsys.readouterr().out == project["version"] + "\n"
