from core.commands import ImportCommand
from modelling.services.blind_tests.prediction_import import PredictionImporter


class Command(ImportCommand):
    help = "Seal your own predictions for a blind test's candidates, to be scored beside Eudio's."
    importer = PredictionImporter
