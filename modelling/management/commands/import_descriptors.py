from core.commands import ImportCommand
from modelling.services.features.table_import import DescriptorImporter


class Command(ImportCommand):
    help = "Load a table of descriptors from alvaDesc, Dragon or a spreadsheet: a row for each compound."
    importer = DescriptorImporter
