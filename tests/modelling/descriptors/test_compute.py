import subprocess
import sys
from dataclasses import replace
from itertools import islice, repeat
from pathlib import Path

import numpy as np
import pytest

from core.errors import Refusal
from modelling.science.descriptors import orbitals
from modelling.science.descriptors.compute import Request, compute
from modelling.science.descriptors.families import FAMILIES, POOLS
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.descriptors.worker import Worker
from modelling.science.methods import Cost

ROOT = Path(__file__).parents[3]
GLYCINE = "NCC(=O)O"


@pytest.fixture
def started(monkeypatch):
    """The processes that have been started so far."""
    processes = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return processes


def heavy_atoms(answer):
    return answer.values["rdkit2d"][FAMILIES["rdkit2d"].names.index("HeavyAtomCount")]


def test_a_few_cheap_requests_start_no_process(started):
    answers = list(compute(Request(smiles, ("rdkit2d",), ("mmff",)) for smiles in ("CCO", GLYCINE)))
    assert [heavy_atoms(answer) for answer in answers] == [3, 5]
    assert not started


def test_no_requests_have_no_answers():
    assert list(compute([])) == []


def test_many_requests_are_answered_in_order_around_the_bad_ones(started):
    sizes = [index % 9 for index in range(400)]
    answers = list(compute(Request("C" * size, ("rdkit2d",)) for size in sizes))
    assert [0 if answer.failures else heavy_atoms(answer) for answer in answers] == sizes
    assert answers[0].failures == {"rdkit2d": "The SMILES cannot be read."}
    assert started


def test_endless_requests_are_read_lazily_and_closing_ends_the_processes(started):
    answers = compute(repeat(Request("CCO", ("rdkit2d",))))
    assert len(list(islice(answers, 3))) == 3
    answers.close()
    assert started
    assert all(process.poll() is not None for process in started)


def test_only_what_is_asked_for_is_computed():
    (answer,) = compute([Request(GLYCINE, ("p_vsa",))])
    assert (list(answer.values), answer.geometries, answer.failures) == (["p_vsa"], {}, {})


def test_values_do_not_depend_on_the_cache_the_batch_or_the_order():
    pool = POOLS["open"]
    _, fresh = compute([Request("CO", pool), Request(GLYCINE, pool)])
    again, cached = compute([Request(GLYCINE, (), ("xtb",)), Request(GLYCINE, pool[::-1], known=fresh.geometries)])
    (in_this_process,) = compute([Request(GLYCINE, ("getaway", "rdkit2d"), known=fresh.geometries)])
    assert again.geometries == fresh.geometries
    assert not cached.geometries
    assert set(cached.values) == set(pool)
    for other in (cached, in_this_process):
        for name, values in other.values.items():
            assert values.dtype == np.float64
            np.testing.assert_array_equal(values, fresh.values[name])


def test_an_uncovered_element_fails_only_the_families_that_need_its_geometry():
    (answer,) = compute([Request("O=[U+2]=O", ("rdkit2d", "whim"))])
    assert list(answer.values) == ["rdkit2d"]
    assert answer.failures == dict.fromkeys(("xtb", "whim"), "xTB does not cover U.")


@pytest.mark.parametrize("smiles", ["", "CCO Cl", "C(", "*C"])
def test_what_is_not_a_structure_fails(smiles):
    (answer,) = compute([Request(smiles, ("rdkit2d",), ("mmff",))])
    assert set(answer.failures) == {"rdkit2d", "mmff"}


def test_a_damaged_geometry_is_reported():
    (answer,) = compute([Request("CCO", ("whim",), known={"xtb": "nonsense"})])
    assert answer.failures == {"whim": "The stored geometry cannot be read."}


def test_a_step_past_its_time_limit_fails_and_the_rest_go_on(monkeypatch):
    monkeypatch.setitem(GEOMETRIES, "xtb", replace(GEOMETRIES["xtb"], cost=Cost(0, 0.3, needs_own_process=True)))
    slow, next_one = compute([Request("OCC" * 40, ("whim", "rdkit2d")), Request("CCO", ("rdkit2d",))])
    assert slow.failures == dict.fromkeys(("xtb", "whim"), "The xtb calculation took longer than its limit of 0.3 s.")
    assert (heavy_atoms(slow), heavy_atoms(next_one)) == (120, 3)


def test_a_crash_fails_one_step_and_the_rest_go_on(monkeypatch, started):
    running = Worker._running

    def killed_the_first_time(worker):
        process = running(worker)
        if len(started) == 1:
            process.kill()
        return process

    monkeypatch.setattr(Worker, "_running", killed_the_first_time)
    crashed, next_one = compute([Request("C" * 90, ("p_vsa", "rdkit2d")), Request("CCO", ("rdkit2d",))])
    assert crashed.failures == {"p_vsa": "The p_vsa calculation crashed (Killed)."}
    assert (heavy_atoms(crashed), heavy_atoms(next_one)) == (90, 3)


def test_a_process_that_cannot_start_is_not_blamed_on_the_compound(monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(RuntimeError, match="could not start"):
        list(compute([Request("O", (), ("xtb",))]))


def test_dft_without_the_extra_is_refused(monkeypatch):
    monkeypatch.setattr(orbitals, "find_spec", lambda name: None)
    with pytest.raises(Refusal, match="'dft' extra"):
        list(compute([Request("O", ("dft_orbitals",))]))


def run(script):
    return subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_importing_loads_no_heavy_library():
    loaded = run("import sys, modelling.science.descriptors.compute; print(*sys.modules)").split()
    assert not {"tblite", "ase", "pyscf", "scipy", "torch", "django"} & set(loaded)


def test_xtb_takes_openmp_from_torch_where_the_system_has_none():
    output = run("""
import ctypes, sys
from modelling.science.quantum import xtb
load = ctypes.CDLL
ctypes.CDLL = lambda name, *rest, **more: load("absent.so" if name == "libgomp.so.1" else name, *rest, **more)
xtb._interface()
print("torch" in sys.modules, *{line.split()[-1] for line in open("/proc/self/maps") if "libgomp" in line})
""")
    imported, library = output.split()
    assert imported == "False"
    assert library.endswith("torch/lib/libgomp.so.1")
