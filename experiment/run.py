"""Start this booth's next participant: double-click this file, or run it from PsychoPy's Coder."""

import sys
from pathlib import Path

from catwarp.cli import main

STUDY = Path(__file__).parent / "study.toml"

if __name__ == "__main__":
    try:
        main(["study", "next", str(STUDY), *sys.argv[1:]])
    finally:
        if sys.stdin and sys.stdin.isatty():  # or a double-clicked window would close unread
            input("Press Enter to close.")
