"""The wheel and the set-up script."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import ROOT


def test_the_wheel_has_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    files = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= packed


@pytest.mark.parametrize(("version", "message"), [("3.13", "too new for PsychoPy"), ("3.10", "needs 3.11 or later")])
def test_the_set_up_script_names_an_unsuitable_python(tmp_path, version, message):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "python").write_text(f"#!/bin/sh\necho {version}\n")
    (tmp_path / "python").chmod(0o755)
    environment = os.environ | {"PYTHON": str(tmp_path / "python")}
    done = subprocess.run(["bash", "scripts/test.sh"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / ".venv").exists()
