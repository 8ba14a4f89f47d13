from core.commands import ImportCommand
from experiments.services.run_import import RunImporter


class Command(ImportCommand):
    help = "Load runs from a CSV or XLSX file. If a row is bad, nothing is loaded unless --partial is given."
    importer = RunImporter
