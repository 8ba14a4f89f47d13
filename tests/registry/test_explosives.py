import pytest
from rdkit import Chem

from experiments.services import study
from registry.chemistry.hazards import is_plainly_explosive

DINITROPHENYL = "c1c([N+](=O)[O-])cc([N+](=O)[O-])cc1"


@pytest.mark.parametrize("smiles", [f"O{DINITROPHENYL}", f"[Na+].[O-]{DINITROPHENYL}N", f"NN{DINITROPHENYL}"])
def test_dinitrophenols_and_dinitrophenylhydrazine_are_explosive(smiles):
    assert is_plainly_explosive(Chem.MolFromSmiles(smiles))


def test_no_compound_of_the_study_is_taken_for_an_explosive():
    assert not [row.name for row in study.published("ze41") if is_plainly_explosive(Chem.MolFromSmiles(row.smiles))]
