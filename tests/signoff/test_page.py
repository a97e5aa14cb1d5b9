"""The report page, as text and in a real browser."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from matplotlib import image
from matplotlib.figure import Figure

from requant_tb import page

NASTY = """</title></td><script>document.title = "run"</script><blink a="'">{{ 6 * 7 }}&amp;"""


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts += [data.strip()] * bool(data.strip())

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def write(folder, verdict):
    figure = Figure(figsize=(2, 1), facecolor="#ff00ff")
    figure.subplots().plot([0, 1])
    waves = folder / 'javascript:a "#?.vcd'
    waves.touch()
    blocks = [
        page.Picture.of(figure, NASTY),
        NASTY,
        page.Table(
            [NASTY, "n", "", ""], [[NASTY, 12345, page.Mark(False, NASTY), page.Link(waves)]]
        ),
        page.Table(["a"], [], folded=NASTY),
        page.HeatMap(NASTY, [NASTY], [NASTY, "b", "c"], [[0, None, 1000]]),
        page.Preformatted(NASTY),
    ]
    page.write(folder / "report.html", NASTY, verdict, NASTY, [page.Section(NASTY, blocks)])
    return folder / "report.html"


def assert_only_text(document):
    assert not {"script", "blink"} & {tag for tag, _ in document.tags}
    assert document.texts.count(NASTY) == 12
    assert "run" not in document.texts


def test_names_stay_text_and_nothing_is_fetched(tmp_path):
    document = Document(write(tmp_path, "FAIL").read_text())
    assert_only_text(document)
    assert [source[:22] for source in document.values("src")] == ["data:image/png;base64,"]
    (link,) = (target for target in document.values("href") if target[0] != "#")
    assert link.startswith("./") and (tmp_path / unquote(link)).exists()
    assert {"12,345", "numpy", "verilator"} <= set(document.texts)
    assert [name for name in document.values("class") if re.match("hole|never|shade", name)] == [
        "hole",
        "never",
        "shade3",
    ]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
@pytest.mark.parametrize("verdict", ["PASS", "INCOMPLETE"])
def test_in_a_browser(tmp_path, verdict):
    command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
    command += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--window-size=900,1200", "--dump-dom"]
    command += [f"--screenshot={tmp_path / 'seen.png'}", write(tmp_path, verdict).as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    assert_only_text(Document(done.stdout))

    pixels = image.imread(tmp_path / "seen.png")[..., :3]
    red, green, _ = pixels[30, 450]  # the verdict is at the very top
    assert abs(red - green) > 0.3 and (green > red) == (verdict == "PASS")
    assert (pixels == (1, 0, 1)).all(axis=2).sum() > 1000, "the plot is not shown"
