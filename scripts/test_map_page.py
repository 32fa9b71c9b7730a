"""Tests the HTML map in headless Chromium.

    test_map_page.py                  the example library, and one full of awkward text
    test_map_page.py --time PAGE      how long a page takes to load and to answer clicks

Either takes `--screenshots FOLDER`. Chromium comes from the PATH, or else from `playwright install chromium`.
"""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from harness import PROJECT, SKILLDB, index, run

AWKWARD = '</script><img src=x onerror="document.title=1"> {data} "quoted" & [x] | <!--'
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
EDGES_BEHIND_BOXES = """() => [...document.querySelectorAll(".edge")].filter((edge) => {
    const ends = edge.dataset.skills.split(" ");
    const others = [...document.querySelectorAll(".node")].filter((node) => !ends.includes(node.dataset.skills));
    const boxes = others.map((node) => node.querySelector("rect").getBoundingClientRect());
    return Array.from({ length: 50 }, (_, at) => edge.getPointAtLength((edge.getTotalLength() * at) / 49))
        .map((point) => point.matrixTransform(edge.getScreenCTM()))
        .some(({ x, y }) => boxes.some((box) => box.left < x && x < box.right && box.top < y && y < box.bottom));
}).length"""

COVERED_CAPTIONS = """() => {
    const boxes = [...document.querySelectorAll(".picture .area")].map((caption) => caption.getBoundingClientRect());
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((a) => boxes.some((b) => a !== b && meet(a, b))).length;
}"""


def write_page(root: Path, folder: Path) -> str:
    db, page = folder / f"{root.name}.db", folder / f"{root.name}.html"
    index(root, db, "--embed", "cards")
    run([SKILLDB, "map", "--db", db, "-o", page])
    return page.as_uri()


def check_keyboard_search_and_themes(page: Page, address: str, shots: Path) -> None:
    page.goto(address)
    expect(page.locator("h1")).to_have_text("18 skills in 3 clusters")
    expect(page.locator(".picture .bubble")).to_have_count(3)
    expect(page.locator(".picture .bubble circle:not(.ground)")).to_have_count(18)
    expect(page.locator(".picture .bridge").first).to_be_attached()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("databases")
    assert page.locator(".edge").count() > 5 and page.evaluate(EDGES_BEHIND_BOXES) == 0
    expect(page.locator(".node")).to_have_count(6)
    tops = [
        page.locator(".node", has_text=name).evaluate("n => n.getBoundingClientRect().y")
        for name in ("setup", "failover")
    ]
    assert tops[0] > tops[1], "foundations lie at the bottom"

    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("aside")).to_contain_text("pgbackrest")
    page.screenshot(path=shots / "cluster.png")
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()
    expect(page.locator(".node").first).to_be_focused()

    page.keyboard.type("/reflog\n")
    expect(page.locator("aside b").first).to_have_text("engineering/git-recovery")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light


def check_awkward_text(page: Page, folder: Path) -> None:
    quoted = json.dumps(AWKWARD)
    for name, related in [("<b>one", json.dumps([AWKWARD, "two"])), ("two", "[]")]:
        skill = folder / "awkward" / name / "SKILL.md"
        skill.parent.mkdir(parents=True)
        skill.write_text(f"---\nname: x\ndescription: {quoted}\ntriggers: [{quoted}]\nrelated: {related}\n---\n")
    page.goto(write_page(folder / "awkward", folder) + "#0/0")
    expect(page.locator("aside p")).to_have_text(AWKWARD)
    expect(page.locator("aside b").first).to_have_text("<b>one")
    expect(page.locator(".edge.one-way")).to_have_count(1)
    expect(page.locator(".badge.error")).to_have_text("✕ 1 dangling")
    assert page.title() == "Skill map" and page.locator("img").count() == 0


def time_page(page: Page, path: Path, shots: Path) -> None:
    start = time.perf_counter()
    page.goto(path.absolute().as_uri())
    loaded, slowest = time.perf_counter() - start, 0.0
    page.screenshot(path=shots / "overview.png")
    assert page.evaluate(COVERED_CAPTIONS) == 0
    painted = """async (link) => {
        const start = performance.now();
        link.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
        await new Promise((done) => addEventListener("hashchange", done, { once: true }));
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        return performance.now() - start;
    }"""
    count = page.locator(".card").count()
    for at in range(0, count, max(1, count // 12)):
        slowest = max(
            slowest, page.locator(".card").nth(at).evaluate(painted), page.locator(".node").first.evaluate(painted)
        )
        page.screenshot(path=shots / f"cluster-{at}.png")
        slowest = max(slowest, page.locator(".home").evaluate(painted))
    print(f"loaded in {loaded:.2f} s; the slowest click took {slowest:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", type=Path, metavar="PAGE")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as temporary:
        folder, shots = Path(temporary), args.screenshots or Path(temporary)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), list[str]()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: None if request.url.startswith("file:") else faults.append(request.url))
        if args.time:
            time_page(page, args.time, shots)
        else:
            check_keyboard_search_and_themes(page, write_page(PROJECT / "examples/skills", folder), shots)
            check_awkward_text(page, folder)
        assert not faults, faults
    print("map page: ok")


if __name__ == "__main__":
    main()
