import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_wheel_holds_every_file_of_the_packages_and_the_command(tmp_path):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    source, expected = tmp_path / "source", set()
    packages = [name for name in listed if "." not in name]
    for folder in (*packages, "templates", "fixtures"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
        inside = "" if folder in packages else "eudio/"
        expected |= {f"{inside}{path.relative_to(source)}" for path in (source / folder).rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--quiet", source], check=True)
    (built,) = (source / "dist").iterdir()
    with zipfile.ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        (entry_points,) = (name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"eudio = eudio.cli:main" in wheel.read(entry_points)
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"benchmarks", "harness", "tests"} == set(
        packages
    )
