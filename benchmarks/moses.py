"""The MOSES set of 1.6 million drug-like structures (Polykovskiy et al., MIT licence), fetched once from PyPI."""

import gzip
import os
import random
import subprocess
import sys
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eudio" / "benchmarks"


def shuffled() -> list[str]:
    wheel = CACHE / "molsets-0.3.1-py3-none-any.whl"
    if not wheel.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "molsets==0.3.1", "--dest", CACHE]
        subprocess.run(download, check=True, stdout=sys.stderr)
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/train.csv.gz"))
        smiles = gzip.decompress(archive.read(name)).decode().split()[1:]
    random.Random(0).shuffle(smiles)
    return smiles
