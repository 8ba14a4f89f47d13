import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("modelling", "0006_undone_merges"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="blindtest",
            name="sealed",
        ),
        migrations.AddField(
            model_name="blindtest",
            name="usual_conditions",
            field=models.JSONField(default=dict, help_text="The pH and so on that the predictions are for."),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="blindtest",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."model_id" IS DISTINCT FROM (NEW."model_id") OR OLD."conditions" IS DISTINCT FROM (NEW."conditions") OR OLD."usual_conditions" IS DISTINCT FROM (NEW."usual_conditions"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="31a79ae6a1b247d8c1acbcf389783375cfcf6a92",
                    operation="UPDATE",
                    pgid="pgtrigger_sealed_a5dc2",
                    table="modelling_blindtest",
                    when="BEFORE",
                ),
            ),
        ),
    ]
