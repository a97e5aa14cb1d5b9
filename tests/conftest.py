import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """A folder with `models/`, `encodings/` and `vectors/`: public files that are not kept here."""
    if not (folder := os.environ.get("REQUANT_SHARED")):
        pytest.skip("set REQUANT_SHARED to a folder of public networks and encodings")
    return Path(folder).resolve()
