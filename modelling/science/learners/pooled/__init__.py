"""One Gaussian process of structure, dose, conditions and material.

An assay's effect is a weighted sum of the related assays' effects, and a part of its own. `likeness` compares
solutions, `related` completes the table of the related assays, `posterior` adds the assay's own results, and `learner`
translates between measured values and the scale on which all this is linear.
"""
