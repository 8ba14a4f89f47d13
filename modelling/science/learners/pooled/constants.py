from dataclasses import dataclass


@dataclass(repr=False, eq=False)
class Constants:
    """A stored model carries these. Variances are shares of an assay's own, unless they say otherwise."""

    # The trend across solutions: what all share, what follows the moles of buffer, anion and ligand, what follows the
    # chemistry among solutions that buffer alike, and what follows it anyway.
    common: float = 0.3
    by_dose: float = 0.3
    by_chemistry_if_buffered_alike: float = 0.4
    by_chemistry: float = 0.25
    # What is peculiar to one compound at one concentration.
    peculiar: float = 0.35
    # How far each of these reaches: in standard deviations of the descriptors, and in decades of concentration.
    chemistry_reach: float = 1.5
    common_decades: float = 1.5
    trend_decades: float = 4.0
    peculiar_decades: float = 0.3
    # The scatter of a result: a share, and a least variance on the model's scale.
    noise: float = 0.02
    least_noise: float = 0.003
    # How much of the trend, and of what is peculiar, is a related assay's own however well it agrees with another.
    unshared_trend: float = 0.02
    unshared_peculiar: float = 0.08
    # The correlation of two assays that share no solution.
    usual_agreement: float = 0.5
    # The prior of the weights: how unequal they may be, and how far their sum may lie from 1.
    unequal_weights: float = 0.5
    unknown_scale: float = 0.15
