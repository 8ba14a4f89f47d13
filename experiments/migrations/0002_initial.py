import django.contrib.postgres.fields
import django.db.models.constraints
import django.db.models.deletion
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("experiments", "0001_initial"),
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0002_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="compound",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="results", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="assay",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.assay",
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="compound",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="registry.compound",
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="pgh_context",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="pghistory.context",
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.result",
            ),
        ),
        migrations.CreateModel(
            name="RunEvaluation",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="evaluation",
                        serialize=False,
                        to="experiments.run",
                    ),
                ),
                ("volume_ml_per_g", models.FloatField(null=True)),
                ("ie", models.FloatField(null=True)),
                ("flags", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                help_text="Empty for a reference.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="registry.batch",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="experiment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="experiments.experiment",
            ),
        ),
        migrations.AddField(
            model_name="attachmentevent",
            name="run",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.run",
            ),
        ),
        migrations.AddField(
            model_name="attachment",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="attachments",
                to="experiments.run",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                help_text="Empty for a reference.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="registry.batch",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="experiment",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.experiment",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="pgh_context",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="pghistory.context",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.run",
            ),
        ),
        migrations.AddConstraint(
            model_name="experiment",
            constraint=models.UniqueConstraint(
                fields=("assay", "name"),
                name="one_experiment_per_name",
                violation_error_message="The assay already has an experiment of that name.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experiment",
            trigger=pgtrigger.compiler.Trigger(
                name="signed_off",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (NEW."signed_off_at" IS NOT NULL AND OLD."signed_off_at" IS NOT NULL)',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="04db92848e51bd53b4f6c5f87e36fe492c7572ac",
                    operation="UPDATE",
                    pgid="pgtrigger_signed_off_dbaa7",
                    table="experiments_experiment",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experiment",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_experimentevent" ("assay_id", "date", "id", "name", "notes", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reopened_because", "signed_off_at", "signed_off_by_id") VALUES (OLD."assay_id", OLD."date", OLD."id", OLD."name", OLD."notes", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."reopened_because", OLD."signed_off_at", OLD."signed_off_by_id"); RETURN NULL;',
                    hash="a5ee84c575e86059917b7e4824f93423781088cd",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_4ba98",
                    table="experiments_experiment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experiment",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_experimentevent" ("assay_id", "date", "id", "name", "notes", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reopened_because", "signed_off_at", "signed_off_by_id") VALUES (OLD."assay_id", OLD."date", OLD."id", OLD."name", OLD."notes", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."reopened_because", OLD."signed_off_at", OLD."signed_off_by_id"); RETURN NULL;',
                    hash="ee73dbfec06560d3d1a58aac5ce5fdd6c0873829",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_b8bc9",
                    table="experiments_experiment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="experiment",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_experimentevent" ("assay_id", "date", "id", "name", "notes", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reopened_because", "signed_off_at", "signed_off_by_id") VALUES (NEW."assay_id", NEW."date", NEW."id", NEW."name", NEW."notes", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."reopened_because", NEW."signed_off_at", NEW."signed_off_by_id"); RETURN NULL;',
                    hash="7a2bf050da912e038202517de3de09384f58ac11",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_b856d",
                    table="experiments_experiment",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="assay",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="one_assay_per_name",
                violation_error_message="That name is taken.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assay",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_assayevent" ("description", "id", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id") VALUES (OLD."description", OLD."id", OLD."material_id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."protocol_id"); RETURN NULL;',
                    hash="cb48bebcdbb5984f35bd2f30c08b86a25432bfa3",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_692bb",
                    table="experiments_assay",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assay",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_assayevent" ("description", "id", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id") VALUES (OLD."description", OLD."id", OLD."material_id", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."protocol_id"); RETURN NULL;',
                    hash="a040a99ab0087013fcf444d952593526acc55e00",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_9033e",
                    table="experiments_assay",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assay",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_assayevent" ("description", "id", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id") VALUES (NEW."description", NEW."id", NEW."material_id", NEW."name", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."protocol_id"); RETURN NULL;',
                    hash="b85eb3a5f5d631b7678eef4f69f27f865ce6fa9c",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_312d8",
                    table="experiments_assay",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["assay", "compound"], name="experiments_assay_i_ae4f85_idx"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin", "measured")),
                fields=("assay", "compound", "form", "concentration_M", "signed_off"),
                name="one_average_per_solution",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("value__gt", -1e300), ("value__lt", 1e300)), name="result_is_finite"
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M__gt", 0), ("concentration_M__lte", 20)),
                name="result_concentration_m_range",
                violation_error_message="The concentration must be above 0 and at most 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("sd__gte", 0), ("sd__lte", 1000000000000.0)),
                name="result_sd_range",
                violation_error_message="The standard deviation must be from 0 to 1e+12.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("n__gte", 1), ("n__lte", 1000000.0)),
                name="result_n_range",
                violation_error_message="The number of replicates must be from 1 to 1e+06.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="result",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."concentration_M" IS DISTINCT FROM (NEW."concentration_M") OR OLD."date" IS DISTINCT FROM (NEW."date") OR OLD."form" IS DISTINCT FROM (NEW."form") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."n" IS DISTINCT FROM (NEW."n") OR OLD."origin" IS DISTINCT FROM (NEW."origin") OR OLD."sd" IS DISTINCT FROM (NEW."sd") OR OLD."signed_off" IS DISTINCT FROM (NEW."signed_off") OR OLD."source" IS DISTINCT FROM (NEW."source") OR OLD."value" IS DISTINCT FROM (NEW."value"))',
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."form", OLD."id", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."sd", OLD."signed_off", OLD."source", OLD."value"); RETURN NULL;',
                    hash="89d6cf2596aa2b90e48b69ba0522fcf3af07c32d",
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
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."form", OLD."id", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."sd", OLD."signed_off", OLD."source", OLD."value"); RETURN NULL;',
                    hash="99776713eea40bddc780bd0adb3a4fed9a69ca32",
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
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "form", "id", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "sd", "signed_off", "source", "value") VALUES (NEW."assay_id", NEW."compound_id", NEW."concentration_M", NEW."date", NEW."form", NEW."id", NEW."n", NEW."origin", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."sd", NEW."signed_off", NEW."source", NEW."value"); RETURN NULL;',
                    hash="e607c07a03e2273e2c2b8eb2a7afba0a5a411793",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_f81aa",
                    table="experiments_result",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                deferrable=django.db.models.constraints.Deferrable["DEFERRED"],
                fields=("experiment", "flask"),
                name="one_run_per_flask",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("times_h__len", models.F("volumes_ml__len"))), name="a_volume_for_each_time"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("batch", None), ("concentration_M", None)),
                    models.Q(("batch__isnull", False), ("concentration_M__isnull", False)),
                    _connector="OR",
                ),
                name="concentration_unless_reference",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M__gt", 0), ("concentration_M__lte", 20)),
                name="run_concentration_m_range",
                violation_error_message="The concentration must be above 0 and at most 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("chip_mass_g__gt", 0), ("chip_mass_g__lte", 100)),
                name="run_chip_mass_g_range",
                violation_error_message="The chip mass must be above 0 and at most 100 g.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("ph_before__gte", -1), ("ph_before__lte", 15)),
                name="run_ph_before_range",
                violation_error_message="The pH must be from -1 to 15.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("ph_after__gte", -1), ("ph_after__lte", 15)),
                name="run_ph_after_range",
                violation_error_message="The pH must be from -1 to 15.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("temperature_c__gte", -20), ("temperature_c__lte", 100)),
                name="run_temperature_c_range",
                violation_error_message="The temperature must be from -20 to 100 °C.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("pressure_hpa__gte", 500), ("pressure_hpa__lte", 1500)),
                name="run_pressure_hpa_range",
                violation_error_message="The pressure must be from 500 to 1500 hPa.",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="signed_off",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n                    IF EXISTS (\n                        SELECT FROM experiments_experiment\n                        WHERE id IN (OLD.experiment_id, NEW.experiment_id) AND signed_off_at IS NOT NULL\n                    ) THEN\n                        RAISE EXCEPTION 'The experiment is signed off';\n                    END IF;\n                    RETURN coalesce(NEW, OLD);\n                ",
                    hash="d0429849df4971a0737dd0dde6e11497ff124a41",
                    operation="INSERT OR UPDATE OR DELETE",
                    pgid="pgtrigger_signed_off_b5b07",
                    table="experiments_run",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="run",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "deviation", "excluded_because", "experiment_id", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."deviation", OLD."excluded_because", OLD."experiment_id", OLD."flask", OLD."id", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="290b894a101560ede74c34f60aacb69c03264340",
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
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "deviation", "excluded_because", "experiment_id", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."deviation", OLD."excluded_because", OLD."experiment_id", OLD."flask", OLD."id", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="f6d8070c1b7d207fed8792ea3d4d71b58e3a78be",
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
                    func='INSERT INTO "experiments_runevent" ("batch_id", "chip_mass_g", "concentration_M", "deviation", "excluded_because", "experiment_id", "flask", "id", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "temperature_c", "times_h", "volumes_ml") VALUES (NEW."batch_id", NEW."chip_mass_g", NEW."concentration_M", NEW."deviation", NEW."excluded_because", NEW."experiment_id", NEW."flask", NEW."id", NEW."notes", NEW."operator", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph_after", NEW."ph_before", NEW."pressure_hpa", NEW."temperature_c", NEW."times_h", NEW."volumes_ml"); RETURN NULL;',
                    hash="4d01db8ebae2bc1b52fca93ab17190843955bad2",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_01288",
                    table="experiments_run",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attachment",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_attachmentevent" ("experiment_id", "file_id", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (OLD."experiment_id", OLD."file_id", OLD."id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."run_id"); RETURN NULL;',
                    hash="d9c1afce8af829dba081eb1932a30092631dcfdd",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_49e9f",
                    table="experiments_attachment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attachment",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_attachmentevent" ("experiment_id", "file_id", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (OLD."experiment_id", OLD."file_id", OLD."id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."run_id"); RETURN NULL;',
                    hash="c18b69132589205722f7ec66e38c05d81b8cf988",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_86103",
                    table="experiments_attachment",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="attachment",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_attachmentevent" ("experiment_id", "file_id", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (NEW."experiment_id", NEW."file_id", NEW."id", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."run_id"); RETURN NULL;',
                    hash="7e8512d21dd156a973cec21a81c304733cf24571",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_137b9",
                    table="experiments_attachment",
                    when="AFTER",
                ),
            ),
        ),
    ]
