"""Usage: test_report.py TOOLS

The report of calo eval, driven in headless Chromium. Prints TAP. The tests that need a browser are
skipped without Chromium, its driver and Selenium.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None

ODD_PICTURE = "<img src=x onerror=alert(1)><!--<script>'\"&amp;.ppm"
ODD_METHOD = "</script><b>x"
LEVELS = {"1.ppm": 200, "2.ppm": 90, ODD_PICTURE: 120}
WIDTH, HEIGHT = 400, 300


def picture(level: int) -> bytes:
    """One grey, with a white pixel in the middle."""
    samples = bytearray([level]) * (WIDTH * HEIGHT)
    samples[HEIGHT // 2 * WIDTH + WIDTH // 2] = 255
    return b"P5 %d %d 255\n" % (WIDTH, HEIGHT) + samples


def make_report(tools: Path, folder: Path) -> Path:
    """Two of the methods give a fixed grey, so that the viewer's pixels tell them apart."""
    (folder / "set").mkdir()
    for name, level in LEVELS.items():
        (folder / "set" / name).write_bytes(picture(level))
    for name, level in (("dark", 20), ("light", 160)):
        (folder / name).write_bytes(picture(level))
    command = [tools / "calo", "eval", "denoise", "set", "--methods", "none", "--noise", "0,10"]
    for method in ("dark=cat dark", "broken=false", "light=cat light", f"{ODD_METHOD}=cat"):
        command += ["--external", method]
    command += ["--crop", "195,145,10,10", "--report", "report.html", "--quiet", "-o", "table.txt"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "report.html"


def start_browser(profile: Path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (webdriver and chromium and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1000,800"]
    flags += [f"user-data-dir={profile}"] + (["no-sandbox"] if os.geteuid() == 0 else [])
    for flag in flags:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=Service(driver), options=options)


class Page:
    def __init__(self, browser, report: Path):
        self.browser = browser
        browser.get(report.as_uri())
        self.await_text("#left-name", "input \u00b7 \u221e")

    def find(self, selector: str):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector: str) -> list:
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.browser.execute_script(script, selector)

    def await_that(self, condition) -> None:
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda _: condition())

    def await_text(self, selector: str, text: str) -> None:
        self.await_that(lambda: self.texts(selector) == [text])

    def press(self, *keys: str) -> None:
        self.find("#stage").send_keys(*keys)

    def levels(self, canvas: str = "#canvas") -> list:
        """Each pixel's green in the row through the picture's white pixel, or the middle row."""
        script = """
            const canvas = document.querySelector(arguments[0]), width = canvas.width;
            const samples = canvas.getContext("2d").getImageData(0, 0, width, canvas.height).data;
            const greens = samples.filter((_, i) => i % 4 === 1), white = greens.indexOf(255);
            const start = width * Math.floor(white < 0 ? canvas.height / 2 : white / width);
            return [...greens.slice(start, start + width)];"""
        return self.browser.execute_script(script, canvas)


def check_is_self_contained(report: Path) -> None:
    html = report.read_text("utf-8")
    assert not re.search(r"<(link|script|img)[^>]* (src|href)=|url\(", html)
    assert ODD_METHOD not in html and ODD_PICTURE not in html


def test_odd_names_stay_text(page: Page) -> None:
    assert ODD_PICTURE in page.texts("#details td:first-child")
    assert ODD_PICTURE in page.texts("#picture option")
    for place in ("#summary td:first-child", "#details th", "#tiles span", "#right option"):
        assert ODD_METHOD in page.texts(place)
    page.find("#groups input").send_keys(Keys.ARROW_RIGHT)
    assert ODD_METHOD in page.texts("#plot .name")
    assert not page.texts("b") and len(page.texts("img")) == 1


def test_headings_sort_from_the_keyboard_with_failures_last(page: Page) -> None:
    heading = page.find("#summary th:nth-child(2) button")
    heading.send_keys(Keys.ENTER)
    assert page.texts("#summary td:first-child")[2:] == ["light", "dark", "broken"]
    heading.send_keys(Keys.SPACE)
    assert page.texts("#summary td:first-child") == ["dark", "light", "input", ODD_METHOD, "broken"]
    assert page.texts("#summary .failed") == ["failed on 3 of 3"]
    page.find("#details th:nth-child(3) button").click()
    assert page.texts("#details td:first-child") == ["2.ppm", ODD_PICTURE, "1.ppm"]


def test_the_slider_parts_the_two_views(page: Page) -> None:
    def share_of_left() -> float:
        levels = page.levels()
        return levels.index(20) / len(levels)

    page.press("+++")
    page.find("#tiles button:nth-child(3)").click()
    assert page.levels()[0] == LEVELS["1.ppm"] and abs(share_of_left() - 0.5) < 0.02
    page.press(Keys.SHIFT, Keys.ARROW_LEFT, Keys.ARROW_LEFT)
    assert abs(share_of_left() - 0.4) < 0.01
    page.find("#slider").send_keys(Keys.HOME)
    assert share_of_left() == 0
    drag = webdriver.ActionChains(page.browser, duration=0)
    drag.move_to_element_with_offset(page.find("#divider"), 5, 0).click_and_hold()
    drag.move_by_offset(page.find("#stage").size["width"] // 4, 0).release().perform()
    assert abs(share_of_left() - 0.25) < 0.03


def test_all_views_zoom_and_pan_together_without_smoothing(page: Page) -> None:
    tiles = [f"#tiles button:nth-child({n}) canvas" for n in (1, 4)]
    for keys, zoom in (("1", 1), ("++++", 6), ("-", 4)):
        page.press(keys)
        assert page.texts("#zoom") == [f"{zoom}:1"]
        assert [page.levels(canvas).count(255) for canvas in ["#canvas", *tiles]] == [zoom] * 3
    before = [page.levels(canvas).index(255) for canvas in ["#canvas", *tiles]]
    page.press(Keys.ARROW_RIGHT)
    after = [page.levels(canvas).index(255) for canvas in ["#canvas", *tiles]]
    assert [a - b for a, b in zip(before, after, strict=True)] == [60] * 3


def test_keys_choose_pictures_and_views(page: Page) -> None:
    page.press("+++", "]")
    page.await_that(lambda: page.levels()[0] == LEVELS["2.ppm"])
    page.press(",")
    assert page.texts("#right-name")[0].startswith("light") and page.levels()[-1] == 160
    page.press("e")
    assert page.levels()[0] == 128  # without noise, the input has no error


def main(tools: str) -> None:
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    print(f"1..{1 + len(tests)}")
    # Chromium's helper processes may write to its profile for a moment after it has quit.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        report = make_report(Path(tools).resolve(), Path(folder))
        check_is_self_contained(report)
        print("ok 1 check_is_self_contained")
        browser = start_browser(Path(folder) / "profile")
        try:
            for number, test in enumerate(tests, 2):
                run(number, test, browser, report)
        finally:
            if browser:
                browser.quit()


def run(number: int, test, browser, report: Path) -> None:
    if not browser:
        print(f"ok {number} {test.__name__} # SKIP needs chromium, chromedriver and selenium")
        return
    try:
        test(Page(browser, report))
        complaints = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
        assert not complaints, complaints
        print(f"ok {number} {test.__name__}")
    except AssertionError:
        print(f"not ok {number} {test.__name__}")
        print("".join(f"# {line}\n" for line in traceback.format_exc().splitlines()), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
