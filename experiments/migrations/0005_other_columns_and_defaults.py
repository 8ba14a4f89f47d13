import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0004_signed_sheets"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="reactionresult",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="reactionresult",
            name="delete_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="reactionresult",
            name="insert_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="result",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="result",
            name="delete_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="result",
            name="insert_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="run",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="run",
            name="delete_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="run",
            name="insert_insert",
        ),
        migrations.AddField(
            model_name="reactionresult",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        migrations.AddField(
            model_name="reactionresultevent",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        migrations.AddField(
            model_name="result",
            name="defaults",
            field=models.JSONField(
                db_default={},
                default=dict,
                editable=False,
                help_text="The fields that were not given, with the values taken.",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="defaults",
            field=models.JSONField(
                db_default={},
                default=dict,
                editable=False,
                help_text="The fields that were not given, with the values taken.",
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        migrations.AddField(
            model_name="run",
            name="defaults",
            field=models.JSONField(
                db_default={},
                default=dict,
                editable=False,
                help_text="The fields that were not given, with the values taken.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        migrations.AddField(
            model_name="runevent",
            name="defaults",
            field=models.JSONField(
                db_default={},
                default=dict,
                editable=False,
                help_text="The fields that were not given, with the values taken.",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="extra",
            field=models.JSONField(db_default={}, default=dict, editable=False, verbose_name="other columns"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reactionresult",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_reactionresultevent" ("assay_id", "extra", "fraction", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reaction_id", "solvent_id", "source", "temperature_K", "value") VALUES (OLD."assay_id", OLD."extra", OLD."fraction", OLD."id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."reaction_id", OLD."solvent_id", OLD."source", OLD."temperature_K", OLD."value"); RETURN NULL;',
                    hash="b2c187be4d6ad35b0d1e45f22559c0985c2f0ee2",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_74ac3",
                    table="experiments_reactionresult",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reactionresult",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_reactionresultevent" ("assay_id", "extra", "fraction", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reaction_id", "solvent_id", "source", "temperature_K", "value") VALUES (OLD."assay_id", OLD."extra", OLD."fraction", OLD."id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."reaction_id", OLD."solvent_id", OLD."source", OLD."temperature_K", OLD."value"); RETURN NULL;',
                    hash="3fdac520f3e58179da956b6e7dd6222eb5ea8414",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_b50f9",
                    table="experiments_reactionresult",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="reactionresult",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_reactionresultevent" ("assay_id", "extra", "fraction", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reaction_id", "solvent_id", "source", "temperature_K", "value") VALUES (NEW."assay_id", NEW."extra", NEW."fraction", NEW."id", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."reaction_id", NEW."solvent_id", NEW."source", NEW."temperature_K", NEW."value"); RETURN NULL;',
                    hash="7ab143fa5865426de24b7769c160be6f428ea13c",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_d7bbc",
                    table="experiments_reactionresult",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="result",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."concentration_M" IS DISTINCT FROM (NEW."concentration_M") OR OLD."date" IS DISTINCT FROM (NEW."date") OR OLD."defaults" IS DISTINCT FROM (NEW."defaults") OR OLD."extra" IS DISTINCT FROM (NEW."extra") OR OLD."form" IS DISTINCT FROM (NEW."form") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."n" IS DISTINCT FROM (NEW."n") OR OLD."origin" IS DISTINCT FROM (NEW."origin") OR OLD."sd" IS DISTINCT FROM (NEW."sd") OR OLD."signed_off" IS DISTINCT FROM (NEW."signed_off") OR OLD."source" IS DISTINCT FROM (NEW."source") OR OLD."value" IS DISTINCT FROM (NEW."value"))',
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."defaults", OLD."extra", OLD."form", OLD."id", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."sd", OLD."signed_off", OLD."source", OLD."value"); RETURN NULL;',
                    hash="cebcee8fe4ed9c495aa4a8fb4744addbbffcbd2e",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_0d122",
                    table="experiments_result",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="result",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."defaults", OLD."extra", OLD."form", OLD."id", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."sd", OLD."signed_off", OLD."source", OLD."value"); RETURN NULL;',
                    hash="6aa5ebb4f31ac6ce2fb6899bd731c3cf1282a54a",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_02331",
                    table="experiments_result",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="result",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (NEW."assay_id", NEW."compound_id", NEW."concentration_M", NEW."date", NEW."defaults", NEW."extra", NEW."form", NEW."id", NEW."n", NEW."origin", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."sd", NEW."signed_off", NEW."source", NEW."value"); RETURN NULL;',
                    hash="89ff39b80bbb818478ee584cbdad770fae518ce6",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_f81aa",
                    table="experiments_result",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "defaults", "deviation", "excluded_because", "experiment_id", "extra", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."defaults", OLD."deviation", OLD."excluded_because", OLD."experiment_id", OLD."extra", OLD."flask", OLD."id", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="cde98176c467f933c09ba4df1dbfec03acd60402",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_785d0",
                    table="experiments_run",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "defaults", "deviation", "excluded_because", "experiment_id", "extra", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."defaults", OLD."deviation", OLD."excluded_because", OLD."experiment_id", OLD."extra", OLD."flask", OLD."id", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="2120dd933d2564661e5351a97bf235431e2ab168",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_ae947",
                    table="experiments_run",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "defaults", "deviation", "excluded_because", "experiment_id", "extra", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (NEW."batch_id", NEW."chip_mass_g", NEW."concentration_M", NEW."defaults", NEW."deviation", NEW."excluded_because", NEW."experiment_id", NEW."extra", NEW."flask", NEW."id", NEW."notes", NEW."operator", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph_after", NEW."ph_before", NEW."pressure_hpa", NEW."temperature_c", NEW."times_h", NEW."volumes_ml"); RETURN NULL;',
                    hash="917a13fb85975f3b5d46152c8d0858d1c885e32b",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_01288",
                    table="experiments_run",
                    when="AFTER",
                ),
            ),
        ),
    ]
