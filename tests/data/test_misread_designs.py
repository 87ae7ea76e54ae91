"""What catwarp 0.1 stored after misreading a file. Its participants are scripted; the samples must never be edited."""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from helpers import ROOT, Scripted, sit

import catwarp
from catwarp import CatwarpError, CatwarpWarning


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "samples" / "misread-by-0.1", tmp_path / "lab"))


def always_a(name, participant, resume=False):
    return sit(f"{name}.toml", Path(name), Scripted(lambda *_: "a"), participant, resume=resume)


@pytest.mark.parametrize(
    ("name", "old_trials", "new_trials", "designs"),
    [("capped", 4, 122, {"capped", "capped-capped"}), ("uncapped", 12, 12, {"uncapped"})],
)
def test_a_session_resumes_as_it_began_and_is_read_beside_new_ones(name, old_trials, new_trials, designs):
    with pytest.warns(CatwarpWarning, match="goes on with the design in its record"):
        assert always_a(name, "old", resume=True).trials == old_trials
    assert len(catwarp.read_data(name, f"{name}.toml").trials) == old_trials
    assert always_a(name, "new").trials == new_trials
    with pytest.warns(CatwarpWarning, match="analysed apart") if len(designs) > 1 else nullcontext():
        data = catwarp.read_data(name)
    assert (len(data.trials), set(data.designs)) == (old_trials + new_trials, designs)


@pytest.mark.filterwarnings("ignore:.* goes on with the design in its record")
def test_any_other_change_still_stops_it_from_resuming():
    text = Path("capped.toml").read_text()
    for old, new in ("[7, 3]", "[8, 3]"), ("blocks = 1 }", "blocks = 1 }, blocks = 9"):
        Path("capped.toml").write_text(text.replace(old, new))
        with pytest.raises(CatwarpError, match="design has changed"):
            always_a("capped", "old", resume=True)


def test_a_later_session_with_such_settings_meant_them():
    path = Path("capped/participant-old.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"software": {"catwarp": "0.2.0"}}))
    with pytest.raises(CatwarpError, match="design has changed"):
        always_a("capped", "old", resume=True)


def test_fits_open_although_their_condition_is_now_called_none():
    report = catwarp.report("none.csv", fits="fits", design="aha-goldstone-1")
    assert set(report.tables["grids"].condition) == {"none"}
