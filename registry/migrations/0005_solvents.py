from typing import Any

from django.db import migrations

from registry.services import solvents


def add_solvents(apps: Any, schema_editor: Any) -> None:
    solvents.add_standard(apps.get_model("registry", "Solvent"))


class Migration(migrations.Migration):
    dependencies = [("registry", "0004_reactions")]

    operations = [
        # ANALYZE would sort molecules, and comparing two with many fragments takes factorial time.
        migrations.RunSQL(
            "ALTER TABLE registry_reactionstructure ALTER reactants SET STATISTICS 0, "
            "ALTER products SET STATISTICS 0, ALTER fingerprint SET STATISTICS 0",
            migrations.RunSQL.noop,
        ),
        migrations.RunPython(add_solvents, migrations.RunPython.noop),
    ]
