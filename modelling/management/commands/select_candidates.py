from argparse import ArgumentParser
from dataclasses import astuple
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.forms import CandidatesForm
from modelling.services import blind_tests, candidates, promotion


class Command(Base):
    help = "Choose the next compounds to test from a catalogue, and predict them with the current model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, CandidatesForm)
        parser.add_argument("--save", action="store_true", help="make it a blind test, with its predictions sealed")

    def handle(self, *, assay: str, save: bool, **options: Any) -> None:
        given: dict[str, Any] = form_values(CandidatesForm, options) | {"assay": named(Assay, assay)}
        if given["seed"] is None:
            given["seed"] = candidates.new_seed()
            self.note(f"--seed {given['seed']} repeats this selection.")
        if save:
            test = self.run_job(lambda: candidates.request_blind_test(**given))
            self.table(blind_tests.HEADER, blind_tests.table(test))
            return
        model = promotion.model_of(given["assay"])
        proposals, notes = candidates.propose(model, given["catalogue"], given["count"], given["seed"], self.progress)
        for note in notes:
            self.note(note)
        lines = [
            (
                *(one.compound.code, one.compound.smiles, one.parent.code, one.similarity),
                *(*astuple(one.prediction)[1:5], one.compound.name, blind_tests.cas_of(one.compound)),
            )
            for one in proposals
        ]
        self.table(blind_tests.HEADER[:10], lines)
