from typing import Any

from django.db import migrations

# Only a name that stands on batches of one form is certain to belong to that form.
FORMS_OF_NAMES = """
    UPDATE registry_synonym AS synonym SET form = named.form
    FROM (
        SELECT compound_id, label, min(form) AS form FROM registry_batch WHERE label <> ''
        GROUP BY compound_id, label HAVING count(DISTINCT form) = 1
    ) AS named
    WHERE synonym.compound_id = named.compound_id AND synonym.name = named.label
"""


def queue_new_keys(apps: Any, schema_editor: Any) -> None:
    if apps.get_model("registry", "Compound").objects.exists():
        apps.get_model("core", "Job").objects.create(kind="recompute_keys", title="Recompute identity keys")


class Migration(migrations.Migration):
    dependencies = [("core", "0003_parcels_and_pulses"), ("registry", "0006_bottles_and_merges")]

    operations = [
        migrations.RunSQL(FORMS_OF_NAMES, migrations.RunSQL.noop),
        migrations.RunPython(queue_new_keys, migrations.RunPython.noop),
    ]
