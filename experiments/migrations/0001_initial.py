import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("pghistory", "0007_auto_20250421_0444"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Assay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=700)),
                ("description", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, help_text="If left empty, the date.", max_length=200)),
                ("date", models.DateField(default=django.utils.timezone.localdate)),
                ("notes", models.TextField(blank=True)),
                ("signed_off_at", models.DateTimeField(editable=False, null=True)),
                ("reopened_because", models.TextField(blank=True, editable=False)),
                (
                    "assay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="experiments", to="experiments.assay"
                    ),
                ),
                (
                    "signed_off_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-date", "-id"],
                "permissions": [("sign_off_experiment", "Can sign off and reopen experiment")],
            },
        ),
        migrations.CreateModel(
            name="MaterialEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("metal", models.CharField(default="Mg", max_length=100)),
                ("alloy", models.CharField(blank=True, max_length=100)),
                ("chip_batch", models.CharField(blank=True, max_length=100, verbose_name="batch of chips")),
                (
                    "composition",
                    models.TextField(blank=True, help_text="Alloying elements and impurities, with their units."),
                ),
                (
                    "specific_surface_cm2_per_g",
                    models.FloatField(blank=True, null=True, verbose_name="specific surface (cm²/g)"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Protocol",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("method", models.CharField(default="H2 evolution", max_length=200)),
                ("medium", models.CharField(default="0.5 wt% NaCl", max_length=200)),
                ("volume_ml", models.FloatField(default=500, verbose_name="volume of medium (mL)")),
                ("chip_mass_g", models.FloatField(default=0.5, verbose_name="chip mass (g)")),
                (
                    "concentration_M",
                    models.FloatField(default=0.05, help_text="Moles of parent.", verbose_name="concentration (mol/L)"),
                ),
                ("ph", models.FloatField(default=7.0, verbose_name="pH")),
                ("ph_tolerance", models.FloatField(default=0.1, verbose_name="pH tolerance")),
                ("duration_h", models.FloatField(default=20, verbose_name="duration (h)")),
                ("replicates", models.PositiveSmallIntegerField(default=3)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ProtocolEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.CharField(max_length=500)),
                ("method", models.CharField(default="H2 evolution", max_length=200)),
                ("medium", models.CharField(default="0.5 wt% NaCl", max_length=200)),
                ("volume_ml", models.FloatField(default=500, verbose_name="volume of medium (mL)")),
                ("chip_mass_g", models.FloatField(default=0.5, verbose_name="chip mass (g)")),
                (
                    "concentration_M",
                    models.FloatField(default=0.05, help_text="Moles of parent.", verbose_name="concentration (mol/L)"),
                ),
                ("ph", models.FloatField(default=7.0, verbose_name="pH")),
                ("ph_tolerance", models.FloatField(default=0.1, verbose_name="pH tolerance")),
                ("duration_h", models.FloatField(default=20, verbose_name="duration (h)")),
                ("replicates", models.PositiveSmallIntegerField(default=3)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "form",
                    models.CharField(
                        blank=True, help_text="Such as 'Na' or '2 Cl'; empty for the parent.", verbose_name="salt form"
                    ),
                ),
                (
                    "concentration_M",
                    models.FloatField(
                        blank=True, help_text="If empty, the protocol's.", verbose_name="concentration (mol/L)"
                    ),
                ),
                ("value", models.FloatField(verbose_name="IE (%)")),
                ("sd", models.FloatField(blank=True, null=True, verbose_name="SD")),
                ("n", models.PositiveIntegerField(blank=True, null=True)),
                ("standard_error", models.FloatField(editable=False, null=True)),
                ("power_db", models.FloatField(editable=False, null=True, verbose_name="power (dB)")),
                (
                    "origin",
                    models.CharField(
                        choices=[("measured", "Measured"), ("reported", "Reported")],
                        default="reported",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("signed_off", models.BooleanField(default=False, editable=False)),
                ("source", models.TextField(blank=True, help_text="The citation.")),
                ("date", models.DateField(blank=True, null=True)),
                (
                    "flags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, editable=False, size=None
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ResultEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                (
                    "form",
                    models.CharField(
                        blank=True, help_text="Such as 'Na' or '2 Cl'; empty for the parent.", verbose_name="salt form"
                    ),
                ),
                (
                    "concentration_M",
                    models.FloatField(
                        blank=True, help_text="If empty, the protocol's.", verbose_name="concentration (mol/L)"
                    ),
                ),
                ("value", models.FloatField(verbose_name="IE (%)")),
                ("sd", models.FloatField(blank=True, null=True, verbose_name="SD")),
                ("n", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "origin",
                    models.CharField(
                        choices=[("measured", "Measured"), ("reported", "Reported")],
                        default="reported",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("signed_off", models.BooleanField(default=False, editable=False)),
                ("source", models.TextField(blank=True, help_text="The citation.")),
                ("date", models.DateField(blank=True, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("flask", models.CharField(max_length=200)),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                ("chip_mass_g", models.FloatField(blank=True, verbose_name="chip mass (g)")),
                (
                    "times_h",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), blank=True, default=list, size=None, verbose_name="times (h)"
                    ),
                ),
                (
                    "volumes_ml",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), blank=True, default=list, size=None, verbose_name="volumes (mL)"
                    ),
                ),
                ("ph_before", models.FloatField(blank=True, null=True, verbose_name="pH before")),
                ("ph_after", models.FloatField(blank=True, null=True, verbose_name="pH after")),
                ("temperature_c", models.FloatField(blank=True, null=True, verbose_name="temperature (°C)")),
                ("pressure_hpa", models.FloatField(blank=True, null=True, verbose_name="pressure (hPa)")),
                (
                    "deviation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("saturated", "Tested at saturation"),
                            ("hcl", "Dissolved in HCl"),
                            ("insoluble", "Insoluble"),
                            ("not_delivered", "Not delivered"),
                        ],
                        max_length=20,
                    ),
                ),
                ("operator", models.CharField(blank=True)),
                ("notes", models.TextField(blank=True)),
                (
                    "excluded_because",
                    models.TextField(blank=True, help_text="A reason here leaves the flask out of the results."),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="RunEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("flask", models.CharField(max_length=200)),
                ("concentration_M", models.FloatField(blank=True, null=True, verbose_name="concentration (mol/L)")),
                ("chip_mass_g", models.FloatField(blank=True, verbose_name="chip mass (g)")),
                (
                    "times_h",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), blank=True, default=list, size=None, verbose_name="times (h)"
                    ),
                ),
                (
                    "volumes_ml",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), blank=True, default=list, size=None, verbose_name="volumes (mL)"
                    ),
                ),
                ("ph_before", models.FloatField(blank=True, null=True, verbose_name="pH before")),
                ("ph_after", models.FloatField(blank=True, null=True, verbose_name="pH after")),
                ("temperature_c", models.FloatField(blank=True, null=True, verbose_name="temperature (°C)")),
                ("pressure_hpa", models.FloatField(blank=True, null=True, verbose_name="pressure (hPa)")),
                (
                    "deviation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("saturated", "Tested at saturation"),
                            ("hcl", "Dissolved in HCl"),
                            ("insoluble", "Insoluble"),
                            ("not_delivered", "Not delivered"),
                        ],
                        max_length=20,
                    ),
                ),
                ("operator", models.CharField(blank=True)),
                ("notes", models.TextField(blank=True)),
                (
                    "excluded_because",
                    models.TextField(blank=True, help_text="A reason here leaves the flask out of the results."),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="core.storedfile"
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="experiments.experiment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReferenceLevel",
            fields=[
                (
                    "experiment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="references",
                        serialize=False,
                        to="experiments.experiment",
                    ),
                ),
                ("mean", models.FloatField()),
                ("sd", models.FloatField(null=True)),
                ("n", models.PositiveIntegerField()),
                ("lower_limit", models.FloatField(null=True)),
                ("upper_limit", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="AttachmentEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                (
                    "file",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="core.storedfile",
                    ),
                ),
                (
                    "pgh_context",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="pghistory.context",
                    ),
                ),
                (
                    "pgh_obj",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="events",
                        to="experiments.attachment",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="experiments.experiment",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ExperimentEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.CharField(blank=True, help_text="If left empty, the date.", max_length=200)),
                ("date", models.DateField(default=django.utils.timezone.localdate)),
                ("notes", models.TextField(blank=True)),
                ("signed_off_at", models.DateTimeField(editable=False, null=True)),
                ("reopened_because", models.TextField(blank=True, editable=False)),
                (
                    "assay",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="experiments.assay",
                    ),
                ),
                (
                    "pgh_context",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="pghistory.context",
                    ),
                ),
                (
                    "pgh_obj",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="events",
                        to="experiments.experiment",
                    ),
                ),
                (
                    "signed_off_by",
                    models.ForeignKey(
                        db_constraint=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Material",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("metal", models.CharField(default="Mg", max_length=100)),
                ("alloy", models.CharField(blank=True, max_length=100)),
                ("chip_batch", models.CharField(blank=True, max_length=100, verbose_name="batch of chips")),
                (
                    "composition",
                    models.TextField(blank=True, help_text="Alloying elements and impurities, with their units."),
                ),
                (
                    "specific_surface_cm2_per_g",
                    models.FloatField(blank=True, null=True, verbose_name="specific surface (cm²/g)"),
                ),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="one_material_per_name",
                        violation_error_message="That name is taken.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("specific_surface_cm2_per_g__gt", 0), ("specific_surface_cm2_per_g__lte", 10000000.0)
                        ),
                        name="material_specific_surface_cm2_per_g_range",
                        violation_error_message="The specific surface must be above 0 and at most 1e+07.",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="AssayEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.CharField(max_length=700)),
                ("description", models.TextField(blank=True)),
                (
                    "pgh_context",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="pghistory.context",
                    ),
                ),
                (
                    "pgh_obj",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="events",
                        to="experiments.assay",
                    ),
                ),
                (
                    "material",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        help_text="If left empty, one with the assay's name.",
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="experiments.material",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="assay",
            name="material",
            field=models.ForeignKey(
                blank=True,
                help_text="If left empty, one with the assay's name.",
                on_delete=django.db.models.deletion.PROTECT,
                to="experiments.material",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="material",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_materialevent" ("alloy", "chip_batch", "composition", "id", "metal", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "specific_surface_cm2_per_g") VALUES (OLD."alloy", OLD."chip_batch", OLD."composition", OLD."id", OLD."metal", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."specific_surface_cm2_per_g"); RETURN NULL;',
                    hash="a4757769c467c045279081f49365b5525431ddb8",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_c39be",
                    table="experiments_material",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="material",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_materialevent" ("alloy", "chip_batch", "composition", "id", "metal", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "specific_surface_cm2_per_g") VALUES (OLD."alloy", OLD."chip_batch", OLD."composition", OLD."id", OLD."metal", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."specific_surface_cm2_per_g"); RETURN NULL;',
                    hash="71be9d6746024d5dc8d8a6d115a9d2586f71b463",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_ebc09",
                    table="experiments_material",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="material",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "experiments_materialevent" ("alloy", "chip_batch", "composition", "id", "metal", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "specific_surface_cm2_per_g") VALUES (NEW."alloy", NEW."chip_batch", NEW."composition", NEW."id", NEW."metal", NEW."name", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."specific_surface_cm2_per_g"); RETURN NULL;',
                    hash="65cccffe516f55d84ba00ddf5cbb947e5d87ba70",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_25e5b",
                    table="experiments_material",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="materialevent",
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
            model_name="materialevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.material",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="one_protocol_per_name",
                violation_error_message="That name is taken.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("volume_ml__gt", 0), ("volume_ml__lte", 1000000.0)),
                name="protocol_volume_ml_range",
                violation_error_message="The volume must be above 0 and at most 1e+06 mL.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("chip_mass_g__gt", 0), ("chip_mass_g__lte", 100)),
                name="protocol_chip_mass_g_range",
                violation_error_message="The chip mass must be above 0 and at most 100 g.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("concentration_M__gt", 0), ("concentration_M__lte", 20)),
                name="protocol_concentration_m_range",
                violation_error_message="The concentration must be above 0 and at most 20 mol/L.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("ph__gte", -1), ("ph__lte", 15)),
                name="protocol_ph_range",
                violation_error_message="The pH must be from -1 to 15.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("ph_tolerance__gte", 0), ("ph_tolerance__lte", 14)),
                name="protocol_ph_tolerance_range",
                violation_error_message="The pH tolerance must be from 0 to 14.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("duration_h__gt", 0), ("duration_h__lte", 10000)),
                name="protocol_duration_h_range",
                violation_error_message="The duration must be above 0 and at most 10000 h.",
            ),
        ),
        migrations.AddConstraint(
            model_name="protocol",
            constraint=models.CheckConstraint(
                condition=models.Q(("replicates__gte", 1), ("replicates__lte", 100)),
                name="protocol_replicates_range",
                violation_error_message="The number of replicates must be from 1 to 100.",
            ),
        ),
        migrations.AddField(
            model_name="assayevent",
            name="protocol",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                help_text="If left empty, the paper's.",
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.protocol",
            ),
        ),
        migrations.AddField(
            model_name="assay",
            name="protocol",
            field=models.ForeignKey(
                blank=True,
                help_text="If left empty, the paper's.",
                on_delete=django.db.models.deletion.PROTECT,
                to="experiments.protocol",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="protocol",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "volume_ml") VALUES (OLD."chip_mass_g", OLD."concentration_M", OLD."duration_h", OLD."id", OLD."medium", OLD."method", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."ph", OLD."ph_tolerance", OLD."replicates", OLD."volume_ml"); RETURN NULL;',
                    hash="e885324debc55b57bc89a8165cc029776cc5e71d",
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
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "volume_ml") VALUES (OLD."chip_mass_g", OLD."concentration_M", OLD."duration_h", OLD."id", OLD."medium", OLD."method", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."ph", OLD."ph_tolerance", OLD."replicates", OLD."volume_ml"); RETURN NULL;',
                    hash="fe6b5539e0d0f3b4ee6cf449752c7f571bb84551",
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
                    func='INSERT INTO "experiments_protocolevent" ("chip_mass_g", "concentration_M", "duration_h", "id", "medium", "method", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "ph", "ph_tolerance", "replicates", "volume_ml") VALUES (NEW."chip_mass_g", NEW."concentration_M", NEW."duration_h", NEW."id", NEW."medium", NEW."method", NEW."name", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."ph", NEW."ph_tolerance", NEW."replicates", NEW."volume_ml"); RETURN NULL;',
                    hash="083774a0087bbcb7c6768d7e1d104b11cd0afcc4",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_439c6",
                    table="experiments_protocol",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddField(
            model_name="protocolevent",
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
            model_name="protocolevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="experiments.protocol",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="assay",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="experiments.assay",
            ),
        ),
    ]
