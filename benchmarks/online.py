"""The browser's RTs, and the server under a crowd. Everything is on loopback. Run: python benchmarks/online.py

RTs are measured as in response_times.py, in real Chromium. The crowd is 200 simulated browsers that arrive within a
second and sit Experiment 1, each at a trial a second, which is about twice a person's pace.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from response_times import DESIGN, FOR_CLICKS, inject, print_errors

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from hosts import Server
from robot import virtual_screen
from visitor import Visitor, entries_of
from web_robot import WebRobot

import catwarp
from catwarp.design.study.study_file import load_study

CROWD = 200
STUDY = f"""
seed = 1
participants = {CROWD}
conditions = [{{ name = "one", design = "aha-goldstone-1", keys = [["a", "b"], ["b", "a"]] }}]
exclude.missed_criterion = true
"""


def response_times(home, clicks):
    (home / "timing.toml").write_text(FOR_CLICKS if clicks else DESIGN)
    with virtual_screen() as name, Server(home, home / "timing.toml") as server, WebRobot(name, home) as robot:
        robot.arrive(f"http://127.0.0.1:{server.port}/?participant=robot")
        robot.until("Go.")
        time.sleep(5)  # for Chromium's note on full screen to fade
        robot.press("space")
        if not clicks:
            robot.check_keys("a", "b")
        true = inject(name, clicks)
        robot.until("Thank you")
    print_errors(pd.read_csv(server.data / "participant-P001-online.csv"), true)


def take_part(port, number, cells):
    """The seconds until a place was given and until each row was acknowledged, and the keys that were sent."""
    rng = np.random.default_rng(number)
    time.sleep(rng.random())
    with Visitor(port, f"robot {number}") as visitor:
        began = time.perf_counter()
        status, admission = visitor.join()
        assert status == 200, admission
        joining = time.perf_counter() - began
        entries = entries_of(cells[admission["place"]["cell"]], admission["place"]["seed"])
        waits = []
        for entry in entries:
            time.sleep(rng.uniform(0.5, 1.5))
            sent = time.perf_counter()
            assert visitor.send([entry]) == (200, {"saved": entry["n"], "link": "", "code": ""})
            if entry["kind"] == "press":
                waits.append(time.perf_counter() - sent)
    return joining, waits, [entry["key"] for entry in entries if entry["kind"] == "press"]


def crowd(home):
    (home / "study.toml").write_text(STUDY)
    cells = {cell.name: cell.tasks[0].design for cell in load_study(home / "study.toml").cells}
    entries_of(next(iter(cells.values())), 0)  # compiles the protocol
    with Server(home, home / "study.toml") as server, ThreadPoolExecutor(CROWD) as threads:
        joining, waits, keys = zip(*threads.map(lambda n: take_part(server.port, n, cells), range(CROWD)), strict=True)
        megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
    roster = catwarp.study_status(home / "study.toml").roster.set_index("recruitment_id")
    tables = [server.data / "online" / f"participant-{roster.participant[f'robot {n}']}.csv" for n in range(CROWD)]
    n_whole = sum(list(pd.read_csv(table).key) == sent for table, sent in zip(tables, keys, strict=True))
    median, high, most = 1000 * np.quantile(np.concatenate(waits), [0.5, 0.95, 1])
    print(f"{CROWD} at once: {n_whole} tables hold exactly the {sum(map(len, keys)):,} rows that were sent")
    print(f"    acknowledged in a median of {median:.0f} ms, 95% within {high:.0f} ms, and all within {most:.0f} ms")
    print(f"    the longest wait for a place was {max(joining):.1f} s, and the server used {megabytes:.0f} MB")
    print(f"    done in each cell: {roster[roster.state == 'done'].cell.value_counts().tolist()}")


if __name__ == "__main__":
    for measure in partial(response_times, clicks=False), partial(response_times, clicks=True), crowd:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))
