"""The robot in real Chromium. It sees pixels and presses real keys, and uses WebDriver only for links and tabs."""

import os
import shutil
import time
from contextlib import suppress

import psutil
from hosts import wait_for
from robot import DOUBLE_TAP_SECONDS, HEIGHT, PAGE_TURNERS, WIDTH, Robot
from selenium import webdriver

CARD = ("Down", "Left", "Return")  # from 324 pixels to 313, which is 8.56 cm of the robot's screen
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-lcd-text",
    "--no-first-run",
    "--hide-crash-restore-bubble",
    "--force-color-profile=srgb",
    "--window-position=-1,-1",  # Chromium would take a pixel off a window that is just the screen's size
    f"--window-size={WIDTH + 2},{HEIGHT + 2}",
]
LINES_IN_VIEW = """
return [...document.querySelectorAll("p")].filter((line) => {
  const { left, right, top, bottom } = line.getBoundingClientRect();
  const topmostAt = (y) => document.elementsFromPoint((left + right) / 2, y).find((each) => each.tagName !== "MAIN");
  return topmostAt(top + 2) === line && topmostAt(bottom - 2) === line;
}).map((line) => line.textContent);
"""


class WebRobot(Robot):
    def __init__(self, display, home, profile="profile"):
        self.display, self.last_page, self.monitor = display, None, None
        self.environment = os.environ | {"DISPLAY": display, "HOME": str(home)}
        self.log = home / f"{profile}.txt"
        self.downloads = home / "downloads"
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={home / profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
            options.add_argument(flag)
        options.add_experimental_option("excludeSwitches", ["enable-automation"])  # whose bar would cover the page
        options.add_experimental_option("prefs", {"download.default_directory": str(self.downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = webdriver.ChromeService(shutil.which("chromedriver"), log_output=str(self.log), env=self.environment)
        self.driver = webdriver.Chrome(options, service)
        self.process = service.process

    def __exit__(self, *_):
        self.kill()
        self.driver.service.stop()
        self.driver.command_executor.close()

    def kill(self):
        """As a power cut would."""
        processes = psutil.Process(self.process.pid).children(recursive=True)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def picture(self):
        """Without the note that Chromium shows for some seconds on entering full screen."""
        picture = super().picture()
        picture.paste(picture.getpixel((0, HEIGHT - 1)), (0, 0, WIDTH, 110))
        return picture

    def open(self, link):
        self.driver.get(link)
        self.driver.execute_cdp_cmd("Page.bringToFront", {})  # or keys may go to the address bar

    def new_tab(self, link):
        self.driver.switch_to.new_window("tab")
        self.open(link)

    def words(self):
        """What the page says. A robot cannot read that from pixels."""
        return self.driver.execute_script(
            "const notice = document.getElementById('notice');"
            "return (notice && !notice.hidden ? notice : document.body)?.innerText.trim() ?? ''"
        )

    def until(self, words, seconds=60):
        wait_for(lambda: words in self.words(), seconds, lambda: f"The page says {self.words()!r}, and not {words!r}.")

    def on(self, words, *keys):
        self.until(words)
        if keys[0] in PAGE_TURNERS:
            time.sleep(DOUBLE_TAP_SECONDS)
        self.press(*keys)

    def measure(self, keys=CARD):
        self.on("whole screen", "space")
        self.on("bank card", *keys)

    def arrive(self, link):
        self.open(link)
        self.on("Y to agree", "y")
        self.measure()

    def check_keys(self, *keys):
        for category, key in zip("ABC", keys, strict=False):
            self.on(f"key for category {category}", key)

    def check_other_keys(self, *keys):
        """Each is its label and its name for xdotool, or one that is both."""
        for key in keys:
            label, name = (key, key) if isinstance(key, str) else key
            self.on(f"this key: {label}", name)

    def lines_in_view(self):
        """The lines of text that are wholly on the screen, and that nothing clips or covers."""
        return self.driver.execute_script(LINES_IN_VIEW)

    def errors(self):
        return [line["message"] for line in self.driver.get_log("browser") if line["source"] != "network"]
