from core.commands import ImportCommand
from registry.services.importing import CompoundImporter


class Command(ImportCommand):
    help = "Register the compounds in a CSV, TSV, XLSX, SDF or SMILES file. Bad rows are reported; the rest load."
    importer = CompoundImporter
