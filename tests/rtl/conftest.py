import shutil

import pytest

from requant_tb import paths


@pytest.fixture
def changed_rtl(tmp_path):
    """Gives the sources of a copy of the RTL with one text replaced."""

    def change(name, old, new):
        file = shutil.copytree(paths.RTL, tmp_path / "rtl") / name
        assert file.read_text().count(old) == 1
        file.write_text(file.read_text().replace(old, new))
        return sorted(file.parent.glob("*.v"))

    return change
