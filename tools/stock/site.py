import json
import sys
from pathlib import Path

from tools.site import ROOT, Site, eventually


class StockSite(Site):
    def __init__(self, home: Path, database_url: str, *, users: int, sources: int) -> None:
        super().__init__(
            home, database_url, DJANGO_SETTINGS_MODULE="tools.stock.settings", PYTHONPATH=str(ROOT)
        )
        self.command = [sys.executable, "-m", "tools.stock"]
        self.cookies: list[str] = json.loads(self.run(users, sources))
        self.sqlite = home / "stock.sqlite3"

    def start(self, *options: str) -> None:
        server = ["gunicorn", f"--bind=127.0.0.1:{self.port}", "--workers=2", "--no-control-socket", *options]
        self.spawn([sys.executable, "-m", *server, "django.core.wsgi:get_wsgi_application()"])
        eventually(self.healthy)
