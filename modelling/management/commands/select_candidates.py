from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.blind_forms import CandidatesForm
from modelling.services.blind_tests import lifecycle, manifests, scoring, sealing
from modelling.services.discovery import candidates
from modelling.services.discovery.choices import SelectionChoices

# These say nothing before the measuring.
LATER = ("reserve", "measured", "dropped_because", "not_scored")


class Command(Base):
    help = "Choose the next compounds to test from a catalogue, and predict them with the current model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, CandidatesForm)
        parser.add_argument("--save", action="store_true", help="make it a blind test, with its predictions sealed")

    def handle(self, *, assay: str, save: bool, **options: Any) -> None:
        given = form_values(CandidatesForm, options)
        target, catalogue, version = named(Assay, assay), given.pop("catalogue"), given.pop("model")
        choices = SelectionChoices.of(**given)
        if given["seed"] is None:
            self.note(f"--seed {choices.seed} repeats this selection.")
        if save:
            wanted = {"assay": target, "catalogue": catalogue, "model": version, **choices.options()}
            test = self.run_job(lambda: candidates.request_blind_test(**wanted))
            self.note(f"{test.notes}\nexport_manifest prints its manifest. SHA-256: {manifests.of(test)[-1].digest}.")
            chosen = [(one, one.prediction) for one in scoring.candidates_of(test)]
        else:
            model = sealing.predictor_for(target, version)
            proposals, notes = candidates.propose(model, catalogue, choices, self.progress)
            self.note("\n".join(notes))
            chosen = [(one.candidate, one.prediction) for one in proposals]
        lines = lifecycle.lines([(candidate, sealed) for candidate, sealed in chosen if candidate.remains])
        header = [name for name in lines[0] if name not in LATER]
        self.table(header, ([line[name] for name in header] for line in lines))
