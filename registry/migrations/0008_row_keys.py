import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0007_forms_of_names"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="batch",
            name="update_update",
        ),
        migrations.AddField(
            model_name="batch",
            name="row_key",
            field=models.UUIDField(editable=False, help_text="A hash of the file's row that it came from.", null=True),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(
                condition=models.Q(("row_key__isnull", False)), fields=["row_key"], name="batch_row_key"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="batch",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."cas" IS DISTINCT FROM (NEW."cas") OR OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."created_at" IS DISTINCT FROM (NEW."created_at") OR OLD."extra" IS DISTINCT FROM (NEW."extra") OR OLD."form" IS DISTINCT FROM (NEW."form") OR OLD."formula_weight" IS DISTINCT FROM (NEW."formula_weight") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."label" IS DISTINCT FROM (NEW."label") OR OLD."lot" IS DISTINCT FROM (NEW."lot") OR OLD."parents_per_formula" IS DISTINCT FROM (NEW."parents_per_formula") OR OLD."purity_percent" IS DISTINCT FROM (NEW."purity_percent") OR OLD."smiles" IS DISTINCT FROM (NEW."smiles") OR OLD."submitted" IS DISTINCT FROM (NEW."submitted") OR OLD."supplier" IS DISTINCT FROM (NEW."supplier") OR OLD."supplier_code" IS DISTINCT FROM (NEW."supplier_code"))',
                    func='INSERT INTO "registry_batchevent" ("cas", "compound_id", "created_at", "extra", "form", "formula_weight", "id", "label", "lot", "parents_per_formula", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "purity_percent", "smiles", "submitted", "supplier", "supplier_code") VALUES (OLD."cas", OLD."compound_id", OLD."created_at", OLD."extra", OLD."form", OLD."formula_weight", OLD."id", OLD."label", OLD."lot", OLD."parents_per_formula", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."purity_percent", OLD."smiles", OLD."submitted", OLD."supplier", OLD."supplier_code"); RETURN NULL;',
                    hash="679be98f8dc60ef566fb475415707b951f6ebceb",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_79b3e",
                    table="registry_batch",
                    when="AFTER",
                ),
            ),
        ),
    ]
