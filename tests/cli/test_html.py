"""The HTML report, as written and as a browser lays it out."""

import html
import json
import os
import re
import shutil

import pytest
from made_up import CACHES, fleet, host, matrix, point, result, show, signoff, wake_up
from support import run

SWEEP = [point(n, kb, 2000 + n * kb) for n in (2, 4, 8) for kb in (0, 16, 64)]
ADVICE = " ".join("a" * letters + " --max-time-of-a-run" for letters in range(1, 20))
EVERYTHING = result(
    SWEEP + [wake_up(), point(16, status="unstable", reason=ADVICE)] + matrix([0, 1, 2, 3]),
    [host('<img src="x.png">', caches=CACHES)],
)

# The report forbids scripts, so a page around it does the looking.
INSPECTOR = """<iframe src="report.html" style="width:%dpx;height:800px" onload="
const page = this.contentDocument, style = e => this.contentWindow.getComputedStyle(e);
const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1
    && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
const lines = [], walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
for (let node; node = walker.nextNode();)
    for (const option of node.data.matchAll(/--[a-z-]+/g)) {
        const range = page.createRange();
        range.setStart(node, option.index);
        range.setEnd(node, option.index + option[0].length);
        lines.push(range.getClientRects().length);
    }
document.body.textContent = JSON.stringify({
    paper: style(page.body).backgroundColor,
    ink: style(page.body).color,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    requests: this.contentWindow.performance.getEntriesByType('resource').length,
    images: page.images.length,
    linesOfOptions: lines,
    dots: page.querySelectorAll('.dot').length,
    clipped: [...page.querySelectorAll('svg text, svg .dot')].filter(e => !inside(
        e.getBoundingClientRect(), e.closest('svg').getBoundingClientRect())).map(e => e.outerHTML),
})"></iframe>"""


def inspect(doc, folder, width, *flags):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("no chromium on the PATH")
    show(doc, "text", "-o", folder / "report.html")
    (folder / "inspector.html").write_text(INSPECTOR % width)
    quiet = "gpu quic background-networking component-update sync".split()
    done = run(
        browser,
        "--headless",
        "--no-first-run",
        *(f"--disable-{feature}" for feature in quiet),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *flags,
        "--allow-file-access-from-files",
        f"--user-data-dir={folder}/profile",
        "--dump-dom",
        (folder / "inspector.html").as_uri(),
    )
    return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout, re.S)[1]))


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour))) / 3


@pytest.mark.parametrize("dark, width", [(False, 1200), (True, 400)])
def test_a_browser_lays_it_out_with_nothing_fetched_or_cut_off(tmp_path, dark, width):
    seen = inspect(
        EVERYTHING, tmp_path, width, f"--blink-settings=preferredColorScheme={int(not dark)}"
    )
    contrast = brightness(seen["paper"]) - brightness(seen["ink"])
    assert (-contrast if dark else contrast) > 180
    assert seen["dots"] >= 2 * len(SWEEP) and seen["clipped"] == []
    assert (seen["overflow"], seen["requests"], seen["images"]) == (0, 0, 0)
    assert len(seen["linesOfOptions"]) >= 19 and max(seen["linesOfOptions"]) == 1


def test_a_browser_shows_the_whole_of_a_large_signoff(tmp_path):
    seen = inspect(signoff(range(40), late={17: 170e3}), tmp_path, 1200)
    assert (seen["overflow"], seen["clipped"]) == (0, [])


def test_the_sections_come_in_order_after_the_verdict():
    page = show(EVERYTHING, "html").stdout.split("<body>")[1]
    parts = [
        "10 points stable, 1 unstable",
        "against process count",
        "against working set",
        "Placements side by side",
        'aria-label="Heat map"',
        "Runs in time order",
        "'why=a test'",
    ]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert not re.search(r"<script|<link|<img|url\(|https?:", page)


def test_disturbed_runs_and_unstable_points_are_marked():
    page = show(result([point(2), point(4, status="unstable")]), "html").stdout
    assert page.count('"dot hollow"') == 2  # one is in the legend
    assert page.count('class="whisker"') == 2
    assert [path.count("M") for path in re.findall('"crosses" d="(.*?)"', page)] == [3, 3]
    assert [path.count("M") for path in re.findall('"cloud" d="(.*?)"', page)] == [20, 20]


def test_hosts_are_overlaid_in_one_chart():
    chart = show(fleet([2000, 2500, 3000]), "html").stdout.split("<figure>")[1]
    assert chart.split('class="key"')[0].count('class="line"') == 3 and "db3, 8: 3.01 µs" in chart


def test_a_size_sweep_marks_the_caches():
    doc = result([point(2, kb) for kb in (0, 4, 64, 1024)], [host(caches=CACHES)])
    assert re.findall(r">(L\d) \(\w+\) full<", show(doc, "html").stdout) == ["L1", "L2"]
