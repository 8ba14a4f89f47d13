from core.commands import ImportCommand
from experiments.services.reaction_import import ReactionImporter


class Command(ImportCommand):
    help = "Load atom-mapped reactions with their conditions from an RDF, RXN, CSV or XLSX file. The good rows load."
    importer = ReactionImporter
