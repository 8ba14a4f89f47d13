import pytest
from rdkit import Chem

from experiments.services import study
from modelling.science.descriptors import acidity, chelation
from modelling.science.descriptors.patterns import Patterns

ODD = ["N", "OS(=O)(=O)O", "OB(O)O", "CC(=O)CC(C)=O", "c1nn[nH]n1", "CP(C)(C)=O", "SC(=S)NC", "[O-][n+]1ccccc1", "Cl"]


@pytest.mark.parametrize("every", [[group.smarts for group in acidity.GROUPS], chelation.DONORS])
def test_claims_are_those_of_trying_every_pattern_in_turn(every):
    queries = list(enumerate(map(Chem.MolFromSmarts, every)))[::-1]
    for molecule in map(Chem.MolFromSmiles, [*ODD, *(row.smiles for row in study.published("ze41"))]):
        plain = {match[0]: place for place, query in queries for match in molecule.GetSubstructMatches(query, False)}
        assert Patterns(every).claims(molecule) == plain
