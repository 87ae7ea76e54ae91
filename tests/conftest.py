import os
import sys
from pathlib import Path

import pytest
from browsing import chromium
from hypothesis import settings
from robot import add_keys, virtual_screen
from threadpoolctl import threadpool_limits

from catwarp.cli import main
from catwarp.computing.garbage import collect_less_often

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

pytest.register_assert_rewrite("as_recorded", "example_study")

ROOT = Path(__file__).parents[1]
# The tests have shared out the cores among themselves. The last two are for libraries of algebra, and for drawing.
os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_NUM_THREADS="1", LP_NUM_THREADS="1")
threadpool_limits(1)
collect_less_often()


@pytest.fixture(autouse=True)
def own_machine(tmp_path_factory, monkeypatch):
    """No test reads or changes this computer's real calibration."""
    monkeypatch.setenv("CATWARP_HOME", str(tmp_path_factory.mktemp("machine")))


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder. Returns the exit status and what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", None)

    def run(*arguments):
        words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [str(each)])]
        with pytest.raises(SystemExit) as stop:
            main(words)
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


@pytest.fixture
def simulated_data(cli):
    """Three participants, in the folder `data` of the command line's scratch folder."""
    cli("simulate aha-goldstone-1 -m gcm -n 3 --seed 1 --out data")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as opened:
        yield opened


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("CATWARP_PUBLIC_DATA", ROOT.parent / "shared" / "public-data"))
    if not folder.is_dir():
        pytest.skip("Other packages' human data cannot be bundled; docs/development.md says where to put it")
    return folder


@pytest.fixture
def people_at_the_defaults(monkeypatch):
    """A rehearsal's people do not differ, so that they can be set against a plain simulation."""
    monkeypatch.setattr("catwarp.analyses.plan.study_population.StudyPopulation._own_values", lambda *_: {})


@pytest.fixture(scope="module")
def display():
    """A virtual screen, whose keyboard also has two keys of other layouts."""
    with virtual_screen() as name:
        add_keys(name, "é大")
        yield name
