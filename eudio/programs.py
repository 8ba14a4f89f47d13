"""Installs PostgreSQL, the RDKit cartridge and Valkey from conda-forge into the home."""

import asyncio
import os
import platform
import shutil
import sys
from pathlib import Path

from core.errors import Refusal
from eudio.home import Home
from eudio.locks import locked

# A data folder opens only under the PostgreSQL major version that made it.
POSTGRESQL = 17
PACKAGES = (f"postgresql={POSTGRESQL}", "rdkit-postgresql==2024.09.3", "valkey-server==9.1.0")


def find(home: Home, name: str) -> Path:
    """The path of one of the programs, which are installed on first use."""
    stamp = home.programs / "installed.txt"
    # The programs have their own folder written into them, so a moved home needs them anew.
    wanted = "\n".join((*PACKAGES, str(home.programs)))
    with locked(home.path / "programs.lock"):
        if not stamp.exists() or stamp.read_text() != wanted:
            _install(home.programs)
            stamp.write_text(wanted)
    return home.programs / "bin" / name


def exist_here() -> bool:
    return (sys.platform, platform.machine()) == ("linux", "x86_64")


def _install(folder: Path) -> None:
    if not exist_here():
        raise Refusal("The embedded PostgreSQL exists for Linux on x86-64 only: set DATABASE_URL and BROKER_URL.")
    import rattler

    async def fetch() -> None:
        records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, show_progress=False)

    print("Installing PostgreSQL, the RDKit cartridge and Valkey (78 MB, once).", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    umask = os.umask(0o022)  # under root, another account runs these programs
    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no narrower base class
        raise Refusal(f"Could not install PostgreSQL and Valkey from conda-forge: {error}") from error
    finally:
        os.umask(umask)
