import itertools

import pytest

from records.site import consistency
from tests.helpers import command


@pytest.fixture
def bring(cast, tmp_path):
    """Import these bytes, or these lines under the usual headings. Returns what the command printed."""
    numbers = itertools.count()

    def bring(*lines, options=(), headings="collector,source,quantity,collected_at", type="milk"):
        file = tmp_path / f"sheet{next(numbers)}"
        file.write_bytes(lines[0] if isinstance(lines[0], bytes) else "\n".join([headings, *lines]).encode())
        return command("import_records", file, *(["--type", type] if type else []), *options)

    yield bring
    assert list(consistency.problems()) == []
