"""The methods paragraph of an archive, written from the record, with its citations."""

from collections.abc import Iterable, Sequence

from django.utils import timezone

from core.wording import listed
from experiments.models import Assay, Result
from experiments.models.setup import Setup
from modelling import kinds
from modelling.models import BlindTest, Manifest, TrainedModel
from modelling.science.validation.scores import shown

MOST_SOURCES = 20
RDKIT = "RDKit: open-source cheminformatics, https://www.rdkit.org"
HYDROGEN = "Lamaka et al., Comprehensive screening of Mg corrosion inhibitors, Corrosion Science (2017)"
EXCHEM = "Würger et al., Exploring structure-property relationships in magnesium dissolution modulators (2021)"
NETWORKS = "Schiessler et al., Searching the chemical space for effective magnesium dissolution modulators (2023)"
TUTORIAL = "Rakhimbekova and Nugmanov, Cross-validation strategies in QSPR modelling of chemical reactions (2021)"
CITED_BY_LEARNER = {
    "pooled_process": (
        "Rasmussen and Williams, Gaussian Processes for Machine Learning, MIT Press (2006)",
        "NIST Standard Reference Database 46, and the pKa values of DataWarrior and iBonD",
    ),
    "kernel_ridge": (EXCHEM,),
    "random_forest": (TUTORIAL,),
    **dict.fromkeys(("networks", "searched_networks", "ordinal_networks"), (NETWORKS,)),
}


class Methods:
    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.references: dict[str, int] = {}

    def cite(self, works: Iterable[str]) -> str:
        numbers = [self.references.setdefault(" ".join(one.split()), len(self.references) + 1) for one in works]
        return f" [{', '.join(map(str, numbers))}]" if numbers else ""

    def _sources(self, results: Iterable[str]) -> str:
        return self.cite(sorted(set(results) - {""})[:MOST_SOURCES])

    def of_measuring(self, setup: Setup, assay: Assay, results: Sequence[Result]) -> None:
        measured = [one for one in results if one.origin == Result.Origin.MEASURED]
        self.sentences.append(f"The results are for {setup}, and give {assay.quantity_label}.")
        if measured:
            counts = sorted({one.n or 1 for one in measured})
            replicates = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
            self.sentences.append(f"Of them, {len(measured)} were measured, each as the mean of {replicates} flasks.")
        if any(one.measure in ("", "hydrogen") for one in measured):
            self.sentences.append(
                f"The efficiency is (V₀ − V) / V₀{self.cite([HYDROGEN])}, where V is the hydrogen per gram of chips "
                "and V₀ is the mean of the same experiment's references."
            )
        if others := sorted({one.measure for one in measured} - {"", "hydrogen"}):
            self.sentences.append(f"Efficiencies by {' and '.join(others)} are likewise relative to the references.")
        if reported := [one for one in results if one.origin == Result.Origin.REPORTED]:
            cited = self._sources(one.source for one in reported)
            self.sentences.append(f"{len(reported)} were entered as reported values, without readings{cited}.")

    def of_training(self, model: TrainedModel) -> None:
        rows = model.dataset.rows.all() if model.resolved_recipe.pooled else model.dataset.scored_rows
        related = rows.exclude(assay=model.assay)
        names = sorted(set(related.values_list("assay__name", flat=True)))
        beside = f", and on {related.count():,} from {listed(names, MOST_SOURCES)}" if names else ""
        learnt = Result.objects.filter(assay__in=rows.values("assay"), compound__in=rows.values("compound"))
        recipe = f"{model.resolved_recipe.label}{self.cite(CITED_BY_LEARNER.get(model.learner, ()))}"
        library = f"RDKit {model.libraries['rdkit']}{self.cite([RDKIT])}"
        self.sentences += [
            f"The model is Eudio's recipe {recipe}.",
            f"Its {len(model.descriptors):,} descriptors were computed with {library}.",
            f"It was trained on {timezone.localdate(model.created_at)} on {rows.count() - related.count():,} results "
            f"of {model.assay}{beside}{self._sources(learnt.values_list('source', flat=True))}.",
        ]
        for one in model.validations:
            split = kinds.of(model.assay).splits[one.split]
            self.sentences.append(
                f"In validation ({split.explanation[0].lower()}{split.explanation[1:].rstrip('.')}), its RMSE was "
                f"{shown(one.rmse)} over {one.n:,} results, where their mean gave {shown(one.mean.rmse)}."
            )

    def of_blind_test(self, test: BlindTest, manifests: Sequence[Manifest]) -> None:
        cited = self.cite([EXCHEM] if test.strategy == "exchem" else [])
        how = f"by the strategy '{test.strategy}'{cited} with the seed {test.seed}" if test.strategy else "by hand"
        chosen, first = test.chosen, test.candidates.earliest("id").prediction
        source = f" from {test.catalogue}" if test.catalogue and test.strategy else ""
        self.sentences.append(
            f"{len(chosen)} candidates were chosen{source} {how}, and the first predictions were sealed on "
            f"{timezone.localdate(first.sealed_at)}. The latest manifest has the SHA-256 digest {manifests[-1].digest}."
        )
        if manifests[0].id is None:
            self.sentences.append("That manifest was written for this archive, since the test is older than manifests.")
        if dropped := [f"{one.compound} ({one.dropped_because})" for one in chosen if one.dropped_because]:
            self.sentences.append(f"These were dropped: {'; '.join(dropped)}.")
        for score in (test.scores or {}, *test.other_scores):
            covered = (
                "" if score["coverage"] is None else f", and {score['coverage']:.0%} lay within its 80 % intervals"
            )
            self.sentences.append(
                f"On the {score['n']} compounds that were {score['compounds']}, {score['predictor']} had an RMSE of "
                f"{shown(score['rmse'])}{covered}."
            )

    def __str__(self) -> str:
        references = "".join(f"{number}. {work.rstrip('.')}.\n" for work, number in self.references.items())
        return f"# Methods\n\n{' '.join(self.sentences)}\n" + (f"\n## References\n\n{references}" if references else "")
