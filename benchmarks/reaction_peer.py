"""Times CGRtools and StructureFingerprint on the reaction SMILES of standard input. It runs in their environment."""

import sys

from CGRtools import smiles
from StructureFingerprint import LinearFingerprint

from benchmarks.figures import seconds

texts, repeats = sys.stdin.read().split(), int(sys.argv[1])
fingerprint = LinearFingerprint(min_radius=2, max_radius=5, length=1024)
whole = seconds(lambda: fingerprint.transform([smiles(text).compose() for text in texts]), repeats)
# Each repeat gets its own, since a reaction remembers its graph.
parsed = [[smiles(text) for text in texts] for _ in range(repeats)]
print(whole, seconds(lambda: fingerprint.transform([reaction.compose() for reaction in parsed.pop()]), repeats))
