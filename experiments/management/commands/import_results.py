from core.commands import ImportCommand
from experiments.services.result_import import ResultImporter


class Command(ImportCommand):
    help = "Load results from a CSV or XLSX file. If a row is bad, nothing is loaded unless --partial is given."
    importer = ResultImporter
