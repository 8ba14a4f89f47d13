import django.contrib.postgres.fields
import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0005_other_columns_and_defaults"),
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0009_without_structure"),
    ]

    operations = [
        migrations.CreateModel(
            name="ResultComponent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                (
                    "grams_per_litre",
                    models.FloatField(
                        blank=True,
                        help_text="For a substance without a structure.",
                        null=True,
                        verbose_name="concentration (g/L)",
                    ),
                ),
                ("form", models.CharField(blank=True, verbose_name="salt form")),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ResultComponentEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                (
                    "grams_per_litre",
                    models.FloatField(
                        blank=True,
                        help_text="For a substance without a structure.",
                        null=True,
                        verbose_name="concentration (g/L)",
                    ),
                ),
                ("form", models.CharField(blank=True, verbose_name="salt form")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RunComponent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                (
                    "grams_per_litre",
                    models.FloatField(
                        blank=True,
                        help_text="For a substance without a structure.",
                        null=True,
                        verbose_name="concentration (g/L)",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RunComponentEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                (
                    "grams_per_litre",
                    models.FloatField(
                        blank=True,
                        help_text="For a substance without a structure.",
                        null=True,
                        verbose_name="concentration (g/L)",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assay",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assay",
            name="delete_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="assay",
            name="insert_insert",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="protocol",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="protocol",
            name="delete_delete",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="protocol",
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
            name="signed_off",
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
        migrations.RemoveConstraint(
            model_name="assay",
            name="assay_has_the_parts_of_its_kind",
        ),
        migrations.RemoveConstraint(
            model_name="result",
            name="one_average_per_solution",
        ),
        migrations.RemoveConstraint(
            model_name="run",
            name="concentration_unless_reference",
        ),
        migrations.AddField(
            model_name="assay",
            name="better",
            field=models.CharField(
                choices=[("higher", "Higher"), ("lower", "Lower")], db_default="higher", default="higher", max_length=6
            ),
        ),
        migrations.AddField(
            model_name="assay",
            name="unit",
            field=models.CharField(blank=True, db_default="", default="", max_length=30),
        ),
        migrations.AddField(
            model_name="assayevent",
            name="better",
            field=models.CharField(
                choices=[("higher", "Higher"), ("lower", "Lower")], db_default="higher", default="higher", max_length=6
            ),
        ),
        migrations.AddField(
            model_name="assayevent",
            name="unit",
            field=models.CharField(blank=True, db_default="", default="", max_length=30),
        ),
        migrations.AddField(
            model_name="protocol",
            name="salt_M",
            field=models.FloatField(blank=True, null=True, verbose_name="salt (mol/L)"),
        ),
        migrations.AddField(
            model_name="protocol",
            name="temperature_c",
            field=models.FloatField(blank=True, null=True, verbose_name="temperature (°C)"),
        ),
        migrations.AddField(
            model_name="protocolevent",
            name="salt_M",
            field=models.FloatField(blank=True, null=True, verbose_name="salt (mol/L)"),
        ),
        migrations.AddField(
            model_name="protocolevent",
            name="temperature_c",
            field=models.FloatField(blank=True, null=True, verbose_name="temperature (°C)"),
        ),
        migrations.AddField(
            model_name="referencelevel",
            name="conditions",
            field=models.JSONField(default=dict, help_text="Only references under the same conditions set its limits."),
        ),
        migrations.AddField(
            model_name="result",
            name="grams_per_litre",
            field=models.FloatField(
                blank=True,
                help_text="For a substance without a structure.",
                null=True,
                verbose_name="concentration (g/L)",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="is_mixture",
            field=models.BooleanField(db_default=False, default=False, editable=False, verbose_name="mixture"),
        ),
        migrations.AddField(
            model_name="result",
            name="measure",
            field=models.CharField(
                db_default="", default="", editable=False, help_text="What its flasks measured.", max_length=30
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="ph",
            field=models.FloatField(blank=True, null=True, verbose_name="pH"),
        ),
        migrations.AddField(
            model_name="result",
            name="run_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(),
                default=list,
                editable=False,
                help_text="Its flasks, used or not.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="salt_M",
            field=models.FloatField(
                blank=True, help_text="If it is not the protocol's.", null=True, verbose_name="salt (mol/L)"
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="temperature_c",
            field=models.FloatField(blank=True, null=True, verbose_name="temperature (°C)"),
        ),
        migrations.AddField(
            model_name="result",
            name="time_h",
            field=models.FloatField(blank=True, null=True, verbose_name="time (h)"),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="grams_per_litre",
            field=models.FloatField(
                blank=True,
                help_text="For a substance without a structure.",
                null=True,
                verbose_name="concentration (g/L)",
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="measure",
            field=models.CharField(
                db_default="", default="", editable=False, help_text="What its flasks measured.", max_length=30
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="ph",
            field=models.FloatField(blank=True, null=True, verbose_name="pH"),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="salt_M",
            field=models.FloatField(
                blank=True, help_text="If it is not the protocol's.", null=True, verbose_name="salt (mol/L)"
            ),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="temperature_c",
            field=models.FloatField(blank=True, null=True, verbose_name="temperature (°C)"),
        ),
        migrations.AddField(
            model_name="resultevent",
            name="time_h",
            field=models.FloatField(blank=True, null=True, verbose_name="time (h)"),
        ),
        migrations.AddField(
            model_name="run",
            name="area_cm2",
            field=models.FloatField(blank=True, null=True, verbose_name="exposed area (cm²)"),
        ),
        migrations.AddField(
            model_name="run",
            name="current_uA",
            field=models.FloatField(blank=True, null=True, verbose_name="corrosion current (µA or µA/cm²)"),
        ),
        migrations.AddField(
            model_name="run",
            name="evaluated_at_h",
            field=models.FloatField(
                blank=True, help_text="If empty, the protocol's.", null=True, verbose_name="evaluated at (h)"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="grams_per_litre",
            field=models.FloatField(
                blank=True,
                help_text="For a substance without a structure.",
                null=True,
                verbose_name="concentration (g/L)",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="mass_loss_mg",
            field=models.FloatField(blank=True, null=True, verbose_name="mass loss (mg)"),
        ),
        migrations.AddField(
            model_name="run",
            name="resistance_ohm",
            field=models.FloatField(blank=True, null=True, verbose_name="polarisation resistance (Ω or Ω cm²)"),
        ),
        migrations.AddField(
            model_name="run",
            name="salt_M",
            field=models.FloatField(
                blank=True, help_text="If it is not the protocol's.", null=True, verbose_name="salt (mol/L)"
            ),
        ),
        migrations.AddField(
            model_name="runevaluation",
            name="conditions",
            field=models.JSONField(default=dict, help_text="The flask's own."),
        ),
        migrations.AddField(
            model_name="runevaluation",
            name="corrosion_rate_mm_per_y",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="runevaluation",
            name="efficiencies",
            field=models.JSONField(default=dict, help_text="By measure: the IE, and its references' mean, SD and n."),
        ),
        migrations.AddField(
            model_name="runevent",
            name="area_cm2",
            field=models.FloatField(blank=True, null=True, verbose_name="exposed area (cm²)"),
        ),
        migrations.AddField(
            model_name="runevent",
            name="current_uA",
            field=models.FloatField(blank=True, null=True, verbose_name="corrosion current (µA or µA/cm²)"),
        ),
        migrations.AddField(
            model_name="runevent",
            name="evaluated_at_h",
            field=models.FloatField(
                blank=True, help_text="If empty, the protocol's.", null=True, verbose_name="evaluated at (h)"
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="grams_per_litre",
            field=models.FloatField(
                blank=True,
                help_text="For a substance without a structure.",
                null=True,
                verbose_name="concentration (g/L)",
            ),
        ),
        migrations.AddField(
            model_name="runevent",
            name="mass_loss_mg",
            field=models.FloatField(blank=True, null=True, verbose_name="mass loss (mg)"),
        ),
        migrations.AddField(
            model_name="runevent",
            name="resistance_ohm",
            field=models.FloatField(blank=True, null=True, verbose_name="polarisation resistance (Ω or Ω cm²)"),
        ),
        migrations.AddField(
            model_name="runevent",
            name="salt_M",
            field=models.FloatField(
                blank=True, help_text="If it is not the protocol's.", null=True, verbose_name="salt (mol/L)"
            ),
        ),
        migrations.AlterField(
            model_name="assay",
            name="kind",
            field=models.CharField(
                choices=[
                    ("compounds", "Compounds: inhibition efficiency, or another quantity"),
                    ("reactions", "Reactions: a rate or equilibrium constant"),
                ],
                default="compounds",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="assay",
            name="quantity",
            field=models.CharField(
                blank=True, help_text="Such as voltage or log k. If empty, inhibition efficiency.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="assayevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("compounds", "Compounds: inhibition efficiency, or another quantity"),
                    ("reactions", "Reactions: a rate or equilibrium constant"),
                ],
                default="compounds",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="assayevent",
            name="quantity",
            field=models.CharField(
                blank=True, help_text="Such as voltage or log k. If empty, inhibition efficiency.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="material",
            name="metal",
            field=models.CharField(
                blank=True, help_text="Such as Mg. Assays on one metal learn from each other.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="materialevent",
            name="metal",
            field=models.CharField(
                blank=True, help_text="Such as Mg. Assays on one metal learn from each other.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="protocol",
            name="concentration_M",
            field=models.FloatField(
                blank=True, default=0.05, help_text="Moles of parent.", null=True, verbose_name="concentration (mol/L)"
            ),
        ),
        migrations.AlterField(
            model_name="protocol",
            name="duration_h",
            field=models.FloatField(blank=True, default=20, null=True, verbose_name="duration (h)"),
        ),
        migrations.AlterField(
            model_name="protocol",
            name="medium",
            field=models.CharField(blank=True, default="0.5 wt% NaCl", max_length=200),
        ),
        migrations.AlterField(
            model_name="protocol",
            name="method",
            field=models.CharField(blank=True, default="H2 evolution", max_length=200),
        ),
        migrations.AlterField(
            model_name="protocol",
            name="ph",
            field=models.FloatField(blank=True, default=7.0, null=True, verbose_name="pH"),
        ),
        migrations.AlterField(
            model_name="protocolevent",
            name="concentration_M",
            field=models.FloatField(
                blank=True, default=0.05, help_text="Moles of parent.", null=True, verbose_name="concentration (mol/L)"
            ),
        ),
        migrations.AlterField(
            model_name="protocolevent",
            name="duration_h",
            field=models.FloatField(blank=True, default=20, null=True, verbose_name="duration (h)"),
        ),
        migrations.AlterField(
            model_name="protocolevent",
            name="medium",
            field=models.CharField(blank=True, default="0.5 wt% NaCl", max_length=200),
        ),
        migrations.AlterField(
            model_name="protocolevent",
            name="method",
            field=models.CharField(blank=True, default="H2 evolution", max_length=200),
        ),
        migrations.AlterField(
            model_name="protocolevent",
            name="ph",
            field=models.FloatField(blank=True, default=7.0, null=True, verbose_name="pH"),
        ),
        migrations.AlterField(
            model_name="result",
            name="concentration_M",
            field=models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)"),
        ),
        migrations.AlterField(
            model_name="result",
            name="value",
            field=models.FloatField(help_text="The IE in %, or the assay's quantity in its unit."),
        ),
        migrations.AlterField(
            model_name="resultevent",
            name="concentration_M",
            field=models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)"),
        ),
        migrations.AlterField(
            model_name="resultevent",
            name="value",
            field=models.FloatField(help_text="The IE in %, or the assay's quantity in its unit."),
        ),
        migrations.AlterField(
            model_name="runevaluation",
            name="ie",
            field=models.FloatField(help_text="By hydrogen, or else by the first other measure.", null=True),
        ),
        migrations.RunSQL(
            "UPDATE experiments_result SET measure = 'hydrogen' WHERE origin = 'measured'; SET CONSTRAINTS ALL IMMEDIATE"
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="assay",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_assayevent" ("better", "description", "id", "kind", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id", "quantity", "unit") VALUES (OLD."better", OLD."description", OLD."id", OLD."kind", OLD."material_id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."protocol_id", OLD."quantity", OLD."unit"); RETURN NULL;',
                    hash="ebf29e6b7d3c783e264a5afc35756500532ff85f",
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
                    func='INSERT INTO "experiments_assayevent" ("better", "description", "id", "kind", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id", "quantity", "unit") VALUES (OLD."better", OLD."description", OLD."id", OLD."kind", OLD."material_id", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."protocol_id", OLD."quantity", OLD."unit"); RETURN NULL;',
                    hash="b30e76d2d0eb0de3de1a5f59f790c2c32a8c8ff6",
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
                    func='INSERT INTO "experiments_assayevent" ("better", "description", "id", "kind", "material_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "protocol_id", "quantity", "unit") VALUES (NEW."better", NEW."description", NEW."id", NEW."kind", NEW."material_id", NEW."name", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."protocol_id", NEW."quantity", NEW."unit"); RETURN NULL;',
                    hash="8aa40b9566cc5e1e395e574fd591054dd03ebb79",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_312d8",
                    table="experiments_assay",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="protocol",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "salt_M", "temperature_c", "volume_ml") VALUES (OLD."chip_mass_g", OLD."concentration_M", OLD."duration_h", OLD."id", OLD."medium", OLD."method", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph", OLD."ph_tolerance", OLD."replicates", OLD."salt_M", OLD."temperature_c", OLD."volume_ml"); RETURN NULL;',
                    hash="2382eb73762526edfc837d7b1f20f428b24f4c29",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_954d1",
                    table="experiments_protocol",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="protocol",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "salt_M", "temperature_c", "volume_ml") VALUES (OLD."chip_mass_g", OLD."concentration_M", OLD."duration_h", OLD."id", OLD."medium", OLD."method", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph", OLD."ph_tolerance", OLD."replicates", OLD."salt_M", OLD."temperature_c", OLD."volume_ml"); RETURN NULL;',
                    hash="477f83facd7f55053bc88fa28109ff4ec3a526e0",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_15fde",
                    table="experiments_protocol",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="protocol",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "salt_M", "temperature_c", "volume_ml") VALUES (NEW."chip_mass_g", NEW."concentration_M", NEW."duration_h", NEW."id", NEW."medium", NEW."method", NEW."name", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph", NEW."ph_tolerance", NEW."replicates", NEW."salt_M", NEW."temperature_c", NEW."volume_ml"); RETURN NULL;',
                    hash="0c34c0eeec68093d1bd75ee74824468f3f29e6db",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_439c6",
                    table="experiments_protocol",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="result",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."concentration_M" IS DISTINCT FROM (NEW."concentration_M") OR OLD."date" IS DISTINCT FROM (NEW."date") OR OLD."defaults" IS DISTINCT FROM (NEW."defaults") OR OLD."extra" IS DISTINCT FROM (NEW."extra") OR OLD."form" IS DISTINCT FROM (NEW."form") OR OLD."grams_per_litre" IS DISTINCT FROM (NEW."grams_per_litre") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."measure" IS DISTINCT FROM (NEW."measure") OR OLD."n" IS DISTINCT FROM (NEW."n") OR OLD."origin" IS DISTINCT FROM (NEW."origin") OR OLD."ph" IS DISTINCT FROM (NEW."ph") OR OLD."salt_M" IS DISTINCT FROM (NEW."salt_M") OR OLD."sd" IS DISTINCT FROM (NEW."sd") OR OLD."signed_off" IS DISTINCT FROM (NEW."signed_off") OR OLD."source" IS DISTINCT FROM (NEW."source") OR OLD."temperature_c" IS DISTINCT FROM (NEW."temperature_c") OR OLD."time_h" IS DISTINCT FROM (NEW."time_h") OR OLD."value" IS DISTINCT FROM (NEW."value"))',
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "grams_per_litre", "id", "measure", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "salt_M", "sd", "signed_off", "source", "temperature_c", "time_h", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."defaults", OLD."extra", OLD."form", OLD."grams_per_litre", OLD."id", OLD."measure", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph", OLD."salt_M", OLD."sd", OLD."signed_off", OLD."source", OLD."temperature_c", OLD."time_h", OLD."value"); RETURN NULL;',
                    hash="78886246a69c63eecee38d5dec8172d77bb98451",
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
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "grams_per_litre", "id", "measure", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "salt_M", "sd", "signed_off", "source", "temperature_c", "time_h", "value") VALUES (OLD."assay_id", OLD."compound_id", OLD."concentration_M", OLD."date", OLD."defaults", OLD."extra", OLD."form", OLD."grams_per_litre", OLD."id", OLD."measure", OLD."n", OLD."origin", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph", OLD."salt_M", OLD."sd", OLD."signed_off", OLD."source", OLD."temperature_c", OLD."time_h", OLD."value"); RETURN NULL;',
                    hash="ea0297ab33a05c076190e120bba4f0fcccb9ad82",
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
                    func='INSERT INTO "experiments_resultevent" ("assay_id", "compound_id", "concentration_M", "date", "defaults", "extra", "form", "grams_per_litre", "id", "measure", "n", "origin", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "salt_M", "sd", "signed_off", "source", "temperature_c", "time_h", "value") VALUES (NEW."assay_id", NEW."compound_id", NEW."concentration_M", NEW."date", NEW."defaults", NEW."extra", NEW."form", NEW."grams_per_litre", NEW."id", NEW."measure", NEW."n", NEW."origin", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph", NEW."salt_M", NEW."sd", NEW."signed_off", NEW."source", NEW."temperature_c", NEW."time_h", NEW."value"); RETURN NULL;',
                    hash="412fc35ee1a944bbfb71e8657e01366de19f1c05",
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
                name="signed_off",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n            IF EXISTS (\n                SELECT FROM experiments_experiment WHERE id IN (OLD.experiment_id, NEW.experiment_id) AND signed_off_at IS NOT NULL\n            ) THEN\n                RAISE EXCEPTION 'The experiment is signed off';\n            END IF;\n            RETURN coalesce(NEW, OLD);\n        ",
                    hash="a65410874b2a2ed8848fbae75160fd4c9d13b7e5",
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
                    func='INSERT INTO "experiments_runevent" ("area_cm2", "batch_id", "chip_mass_g", "concentration_M", "current_uA", "defaults", "deviation", "evaluated_at_h", "excluded_because", "experiment_id", "extra", "flask", "grams_per_litre", "id", "mass_loss_mg", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "resistance_ohm", "salt_M", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."area_cm2", OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."current_uA", OLD."defaults", OLD."deviation", OLD."evaluated_at_h", OLD."excluded_because", OLD."experiment_id", OLD."extra", OLD."flask", OLD."grams_per_litre", OLD."id", OLD."mass_loss_mg", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."resistance_ohm", OLD."salt_M", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="36d3fcc5e9335facff8342ed83831eaa113fc9b4",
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
                    func='INSERT INTO "experiments_runevent" ("area_cm2", "batch_id", "chip_mass_g", "concentration_M", "current_uA", "defaults", "deviation", "evaluated_at_h", "excluded_because", "experiment_id", "extra", "flask", "grams_per_litre", "id", "mass_loss_mg", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "resistance_ohm", "salt_M", "temperature_c", "times_h", "volumes_ml") VALUES (OLD."area_cm2", OLD."batch_id", OLD."chip_mass_g", OLD."concentration_M", OLD."current_uA", OLD."defaults", OLD."deviation", OLD."evaluated_at_h", OLD."excluded_because", OLD."experiment_id", OLD."extra", OLD."flask", OLD."grams_per_litre", OLD."id", OLD."mass_loss_mg", OLD."notes", OLD."operator", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph_after", OLD."ph_before", OLD."pressure_hpa", OLD."resistance_ohm", OLD."salt_M", OLD."temperature_c", OLD."times_h", OLD."volumes_ml"); RETURN NULL;',
                    hash="07d9e67ad4170b14cc2d086c0a78c36212bd6235",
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
                    func='INSERT INTO "experiments_runevent" ("area_cm2", "batch_id", "chip_mass_g", "concentration_M", "current_uA", "defaults", "deviation", "evaluated_at_h", "excluded_because", "experiment_id", "extra", "flask", "grams_per_litre", "id", "mass_loss_mg", "notes", "operator", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph_after", "ph_before", "pressure_hpa", "resistance_ohm", "salt_M", "temperature_c", "times_h", "volumes_ml") VALUES (NEW."area_cm2", NEW."batch_id", NEW."chip_mass_g", NEW."concentration_M", NEW."current_uA", NEW."defaults", NEW."deviation", NEW."evaluated_at_h", NEW."excluded_because", NEW."experiment_id", NEW."extra", NEW."flask", NEW."grams_per_litre", NEW."id", NEW."mass_loss_mg", NEW."notes", NEW."operator", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph_after", NEW."ph_before", NEW."pressure_hpa", NEW."resistance_ohm", NEW."salt_M", NEW."temperature_c", NEW."times_h", NEW."volumes_ml"); RETURN NULL;',
                    hash="95c29cf552b503e65beb870dc0715569df19ae49",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_01288",
                    table="experiments_run",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="assay",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kind", "compounds"), ("material__isnull", False), ("protocol__isnull", False)),
                    models.Q(
                        models.Q(("quantity", ""), _negated=True),
                        ("kind", "reactions"),
                        ("material", None),
                        ("protocol", None),
                    ),
                    _connector="OR",
                ),
                name="assay_has_the_parts_of_its_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("temperature_c__gte", -20), ("temperature_c__lte", 100)),
                name="protocol_temperature_c_range",
                violation_error_message="The temperature must be from -20 to 100 °C.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("salt_M__gte", 0), ("salt_M__lte", 20)),
                name="protocol_salt_m_range",
                violation_error_message="The salt's concentration must be from 0 to 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_mixture", False), ("origin", "measured")),
                fields=(
                    "assay",
                    "compound",
                    "form",
                    "concentration_M",
                    "grams_per_litre",
                    "signed_off",
                    "measure",
                    "ph",
                    "temperature_c",
                    "time_h",
                    "salt_M",
                ),
                name="one_average_per_solution",
                nulls_distinct=False,
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("grams_per_litre__gt", 0), ("grams_per_litre__lte", 2000)),
                name="result_grams_per_litre_range",
                violation_error_message="The concentration must be above 0 and at most 2000 g/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M", None), ("grams_per_litre", None), _connector="OR"),
                name="result_has_one_unit",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("ph__gte", -1), ("ph__lte", 15)),
                name="result_ph_range",
                violation_error_message="The pH must be from -1 to 15.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("temperature_c__gte", -100), ("temperature_c__lte", 500)),
                name="result_temperature_c_range",
                violation_error_message="The temperature must be from -100 to 500 °C.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("time_h__gte", 0), ("time_h__lte", 1000000.0)),
                name="result_time_h_range",
                violation_error_message="The time must be from 0 to 1e+06 h.",
            ),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(("salt_M__gte", 0), ("salt_M__lte", 20)),
                name="result_salt_m_range",
                violation_error_message="The salt's concentration must be from 0 to 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("batch", None), ("concentration_M", None), ("grams_per_litre", None)),
                    models.Q(
                        models.Q(("concentration_M", None), ("grams_per_litre", None), _negated=True),
                        ("batch__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="concentration_unless_reference",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("grams_per_litre__gt", 0), ("grams_per_litre__lte", 2000)),
                name="run_grams_per_litre_range",
                violation_error_message="The concentration must be above 0 and at most 2000 g/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M", None), ("grams_per_litre", None), _connector="OR"),
                name="run_has_one_unit",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("salt_M__gte", 0), ("salt_M__lte", 20)),
                name="run_salt_m_range",
                violation_error_message="The salt's concentration must be from 0 to 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("evaluated_at_h__gt", 0), ("evaluated_at_h__lte", 10000)),
                name="run_evaluated_at_h_range",
                violation_error_message="The time must be above 0 and at most 10000 h.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("area_cm2__gt", 0), ("area_cm2__lte", 10000000.0)),
                name="run_area_cm2_range",
                violation_error_message="The area must be above 0 and at most 1e+07 cm².",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("mass_loss_mg__gte", 0), ("mass_loss_mg__lte", 1000000.0)),
                name="run_mass_loss_mg_range",
                violation_error_message="The mass loss must be from 0 to 1e+06 mg.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("current_uA__gte", 0), ("current_uA__lte", 1000000000.0)),
                name="run_current_ua_range",
                violation_error_message="The corrosion current must be from 0 to 1e+09 µA.",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(("resistance_ohm__gt", 0), ("resistance_ohm__lte", 1000000000000000.0)),
                name="run_resistance_ohm_range",
                violation_error_message="The polarisation resistance must be above 0 and at most 1e+15 Ω.",
            ),
        ),
        migrations.AddField(
            model_name="resultcomponent",
            name="compound",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="result_components", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="resultcomponent",
            name="result",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="components", to="experiments.result"
            ),
        ),
        migrations.AddField(
            model_name="resultcomponentevent",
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
            model_name="resultcomponentevent",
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
            model_name="resultcomponentevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.resultcomponent",
            ),
        ),
        migrations.AddField(
            model_name="resultcomponentevent",
            name="result",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.result",
            ),
        ),
        migrations.AddField(
            model_name="runcomponent",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="run_components", to="registry.batch"
            ),
        ),
        migrations.AddField(
            model_name="runcomponent",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="components", to="experiments.run"
            ),
        ),
        migrations.AddField(
            model_name="runcomponentevent",
            name="batch",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="registry.batch",
            ),
        ),
        migrations.AddField(
            model_name="runcomponentevent",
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
            model_name="runcomponentevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.runcomponent",
            ),
        ),
        migrations.AddField(
            model_name="runcomponentevent",
            name="run",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.run",
            ),
        ),
        migrations.AddConstraint(
            model_name="resultcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M__gt", 0), ("concentration_M__lte", 20)),
                name="resultcomponent_concentration_m_range",
                violation_error_message="The concentration must be above 0 and at most 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="resultcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("grams_per_litre__gt", 0), ("grams_per_litre__lte", 2000)),
                name="resultcomponent_grams_per_litre_range",
                violation_error_message="The concentration must be above 0 and at most 2000 g/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="resultcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M", None), ("grams_per_litre", None), _connector="OR"),
                name="resultcomponent_has_one_unit",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="resultcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_resultcomponentevent" ("compound_id", "concentration_M", "form", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "result_id") VALUES (OLD."compound_id", OLD."concentration_M", OLD."form", OLD."grams_per_litre", OLD."id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."result_id"); RETURN NULL;',
                    hash="a4147d7a1bd9688e6e23537bbb2e4e1bbafd7790",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_49162",
                    table="experiments_resultcomponent",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="resultcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_resultcomponentevent" ("compound_id", "concentration_M", "form", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "result_id") VALUES (OLD."compound_id", OLD."concentration_M", OLD."form", OLD."grams_per_litre", OLD."id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."result_id"); RETURN NULL;',
                    hash="c7bafb09f14758646400d8b979115fc0e31831f9",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_dc7e7",
                    table="experiments_resultcomponent",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="resultcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_resultcomponentevent" ("compound_id", "concentration_M", "form", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "result_id") VALUES (NEW."compound_id", NEW."concentration_M", NEW."form", NEW."grams_per_litre", NEW."id", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."result_id"); RETURN NULL;',
                    hash="40a7b1d001076afedf26c8bb2057ab52ca54a6b3",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_fa27c",
                    table="experiments_resultcomponent",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="runcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M__gt", 0), ("concentration_M__lte", 20)),
                name="runcomponent_concentration_m_range",
                violation_error_message="The concentration must be above 0 and at most 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="runcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("grams_per_litre__gt", 0), ("grams_per_litre__lte", 2000)),
                name="runcomponent_grams_per_litre_range",
                violation_error_message="The concentration must be above 0 and at most 2000 g/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="runcomponent",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M", None), ("grams_per_litre", None), _connector="OR"),
                name="runcomponent_has_one_unit",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="runcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="signed_off",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n            IF EXISTS (\n                SELECT FROM experiments_experiment WHERE id IN (SELECT experiment_id FROM experiments_run WHERE id IN (OLD.run_id, NEW.run_id)) AND signed_off_at IS NOT NULL\n            ) THEN\n                RAISE EXCEPTION 'The experiment is signed off';\n            END IF;\n            RETURN coalesce(NEW, OLD);\n        ",
                    hash="2a3cd7556aecf24f48a79ddbe163d9dfc37df3cf",
                    operation="INSERT OR UPDATE OR DELETE",
                    pgid="pgtrigger_signed_off_14853",
                    table="experiments_runcomponent",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="runcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_runcomponentevent" ("batch_id", "concentration_M", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (OLD."batch_id", OLD."concentration_M", OLD."grams_per_litre", OLD."id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."run_id"); RETURN NULL;',
                    hash="d0b5659acaee8fedcb4735a0c1a253348d09edfd",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_ec6c3",
                    table="experiments_runcomponent",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="runcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_runcomponentevent" ("batch_id", "concentration_M", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (OLD."batch_id", OLD."concentration_M", OLD."grams_per_litre", OLD."id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."run_id"); RETURN NULL;',
                    hash="1ff4b8ea9fc3deba97c938e49439aaf1b422b9bb",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_e2b34",
                    table="experiments_runcomponent",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="runcomponent",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_runcomponentevent" ("batch_id", "concentration_M", "grams_per_litre", "id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "run_id") VALUES (NEW."batch_id", NEW."concentration_M", NEW."grams_per_litre", NEW."id", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."run_id"); RETURN NULL;',
                    hash="e58fb1b63656d5b4486d0d6bfaa7809fec025ed5",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_25457",
                    table="experiments_runcomponent",
                    when="AFTER",
                ),
            ),
        ),
    ]
