"""Runs the peers that are scripts, and keeps environments for those whose requirements collide with Eudio's."""

import subprocess
import sys
import venv
from pathlib import Path

from benchmarks.figures import seconds

ROOT = Path(__file__).resolve().parents[1]


def python(name: str) -> Path:
    """That of an environment with the pins in `benchmarks/NAME.txt`. It is kept inside Eudio's own."""
    folder, pins = Path(sys.prefix) / name, ROOT / "benchmarks" / f"{name}.txt"
    installed = folder / "pins.txt"
    if not installed.exists() or installed.read_text() != pins.read_text():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "--requirement", pins], stdout=sys.stderr, check=True)
        installed.write_text(pins.read_text())
    return folder / "bin/python"


def script(name: str, *arguments: object) -> float:
    """The seconds that one of `benchmarks/scripts` takes, start-up included."""
    command = [sys.executable, "-m", f"benchmarks.scripts.{name}", *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, cwd=ROOT, capture_output=True, check=True))
