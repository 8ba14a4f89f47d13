import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0006_solutions_and_conditions"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="assay",
            name="update_update",
        ),
        migrations.AddField(
            model_name="assay",
            name="is_example",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="Other assays learn only its published results.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assay",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."better" IS DISTINCT FROM (NEW."better") OR OLD."description" IS DISTINCT FROM (NEW."description") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."kind" IS DISTINCT FROM (NEW."kind") OR OLD."material_id" IS DISTINCT FROM (NEW."material_id") OR OLD."name" IS DISTINCT FROM (NEW."name") OR OLD."protocol_id" IS DISTINCT FROM (NEW."protocol_id") OR OLD."quantity" IS DISTINCT FROM (NEW."quantity") OR OLD."unit" IS DISTINCT FROM (NEW."unit"))',
                    func='INSERT INTO "experiments_assayevent" ("better", "description", "id", "kind", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id", "quantity", "unit") VALUES (OLD."better", OLD."description", OLD."id", OLD."kind", OLD."material_id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."protocol_id", OLD."quantity", OLD."unit"); RETURN NULL;',
                    hash="8306312170bb216e07039a04fac08702ffd8bf9f",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_692bb",
                    table="experiments_assay",
                    when="AFTER",
                ),
            ),
        ),
    ]
