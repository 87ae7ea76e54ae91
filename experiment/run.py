"""Start this booth's next participant: double-click this file, or run it from PsychoPy's Coder."""

import signal
import subprocess
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMAND = ["study", "next", str(HERE / "study.toml"), *sys.argv[1:]]


def start():
    """Run the command, and return its exit status."""
    if find_spec("catwarp"):
        from catwarp.cli import main

        return main(COMMAND)

    # A double click uses the system's Python, whereas the README installs catwarp into .venv.
    for folder in HERE, *HERE.parents:
        for python in folder / ".venv/Scripts/python.exe", folder / ".venv/bin/python":
            if python.exists():
                signal.signal(signal.SIGINT, lambda *_: None)  # so that after Ctrl+C, the session ends in its own time
                return subprocess.call([str(python), "-m", "catwarp", *COMMAND])
    print(f"Error: catwarp is neither in {sys.executable} nor in a .venv above {HERE}. Install it as its README says.")
    return 2


if __name__ == "__main__":
    try:
        sys.exit(start())
    except Exception:
        traceback.print_exc()  # now, while the window is open
        sys.exit(1)
    finally:
        if sys.stdin and sys.stdin.isatty():  # or a double-clicked window would close unread
            input("Press Enter to close.")
