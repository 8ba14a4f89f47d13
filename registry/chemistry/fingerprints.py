"""The fingerprint behind similarity search."""

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

BITS = 1024
_morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2)


def fingerprint(mol: Chem.Mol) -> bytes:
    """Morgan environments of radius 2, with a bit for each occurrence of each.

    Tanimoto on these bits is Tanimoto on counts, collisions apart, so it tells decanoic from dodecanoic acid. A plain
    bit vector cannot, and the cartridge's count fingerprint is four times slower to search.
    """
    bits = 0
    for environment, count in _morgan.GetSparseCountFingerprint(mol).GetNonzeroElements().items():
        stride = environment >> 10 | 1  # odd, so that the occurrences of one environment never collide
        for occurrence in range(count):
            bits |= 1 << (environment + occurrence * stride) % BITS
    return bits.to_bytes(BITS // 8, "little")
