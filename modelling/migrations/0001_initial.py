import datetime

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("django_celery_beat", "0019_alter_periodictasks_options"),
        ("experiments", "0002_initial"),
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0003_no_statistics"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Computed",
            fields=[
                (
                    "key",
                    models.UUIDField(
                        help_text="A hash of the structure, the method and its version.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("method", models.CharField(max_length=50)),
                ("content", models.BinaryField(help_text="A molblock, or little-endian doubles.")),
                ("failure", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="FeatureSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField(help_text="Counted for each assay.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("descriptors", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "methods",
                    models.JSONField(help_text="The version of each descriptor family that it was selected from."),
                ),
                ("selection", models.JSONField(help_text="The vote's settings.")),
                ("share", models.FloatField(help_text="Of the runs that chose this group.")),
                ("vote", models.JSONField(help_text="The runners-up, the frequencies, and each row's fold.")),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ImportedValues",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField(help_text="Little-endian doubles, NaN where missing.")),
            ],
        ),
        migrations.CreateModel(
            name="Promotion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("enabled", models.BooleanField(default=True)),
                (
                    "every",
                    models.CharField(
                        choices=[("minute", "Minute"), ("hour", "Hour"), ("day", "Day"), ("week", "Week, on Sunday")],
                        default="day",
                        help_text="Nothing is trained while the data is unchanged.",
                        max_length=10,
                    ),
                ),
                (
                    "at",
                    models.TimeField(
                        default=datetime.time(2, 0),
                        help_text="In the server's time zone. Hourly checks take its minutes.",
                    ),
                ),
                ("notify", models.TextField(blank=True, help_text="Email addresses that are told of each new model.")),
            ],
            options={
                "ordering": ["assay__name"],
            },
        ),
        migrations.CreateModel(
            name="ScheduleEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("enabled", models.BooleanField(default=True)),
                (
                    "every",
                    models.CharField(
                        choices=[("minute", "Minute"), ("hour", "Hour"), ("day", "Day"), ("week", "Week, on Sunday")],
                        default="day",
                        help_text="Nothing is trained while the data is unchanged.",
                        max_length=10,
                    ),
                ),
                (
                    "at",
                    models.TimeField(
                        default=datetime.time(2, 0),
                        help_text="In the server's time zone. Hourly checks take its minutes.",
                    ),
                ),
                ("notify", models.TextField(blank=True, help_text="Email addresses that are told of each new model.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SealedPrediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("structure", models.TextField()),
                ("value", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                ("in_domain", models.BooleanField()),
                ("sealed_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="SuppliedGeometry",
            fields=[
                (
                    "compound",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="supplied_geometry",
                        serialize=False,
                        to="registry.compound",
                    ),
                ),
                ("smiles", models.TextField()),
                ("molblock", models.TextField()),
                ("file_name", models.TextField()),
            ],
            options={
                "verbose_name_plural": "supplied geometries",
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField(help_text="Counted for each assay.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("recipe", models.CharField(max_length=50)),
                ("descriptors", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("methods", models.JSONField(help_text="The version of each descriptor family that it uses.")),
                ("concentration_M", models.FloatField(help_text="What it predicts for, unless told otherwise.")),
                ("learner", models.CharField(max_length=50)),
                ("parameters", models.JSONField(help_text="All of the learner's, defaults and seed included.")),
                ("libraries", models.JSONField()),
                ("weights", models.BinaryField(help_text="Plain arrays, in the safetensors format.")),
                ("validation", models.JSONField()),
                (
                    "unusual_rows",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="The dataset's rows that the autoencoder marks.",
                        size=None,
                    ),
                ),
                ("decision", models.TextField(help_text="Whether it became current when it was trained, and why.")),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="BlindTest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("round", models.PositiveIntegerField(help_text="Counted for each assay.")),
                ("strategy", models.CharField(max_length=50)),
                ("seed", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("proposed", "Proposed"), ("scored", "Scored")], default="proposed", max_length=20
                    ),
                ),
                ("scores", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "assay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="blind_tests", to="experiments.assay"
                    ),
                ),
                (
                    "catalogue",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="registry.catalogue",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("similarity", models.FloatField(null=True)),
                ("measured", models.FloatField(help_text="The result that a dataset would take.", null=True)),
                ("dropped_because", models.TextField(blank=True)),
                (
                    "blind_test",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="candidates", to="modelling.blindtest"
                    ),
                ),
                (
                    "compound",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="candidacies", to="registry.compound"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.compound"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="CandidateEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("similarity", models.FloatField(null=True)),
                ("measured", models.FloatField(help_text="The result that a dataset would take.", null=True)),
                ("dropped_because", models.TextField(blank=True)),
                (
                    "blind_test",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="modelling.blindtest",
                    ),
                ),
                (
                    "compound",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="registry.compound",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        related_query_name="+",
                        to="registry.compound",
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
                        to="modelling.candidate",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField(help_text="Counted for each assay.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "hash",
                    models.CharField(help_text="SHA-256 of the rows' content, without any database id.", max_length=64),
                ),
                (
                    "size",
                    models.PositiveIntegerField(help_text="Its compounds, each with one row that is not auxiliary."),
                ),
                ("left_out", models.JSONField(help_text="The results that it does not take, each with the reason.")),
                (
                    "assay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="experiments.assay"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DatasetRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("structure", models.TextField()),
                ("conditions", models.JSONField()),
                ("value", models.FloatField()),
                ("error", models.FloatField(null=True)),
                ("n", models.PositiveIntegerField(null=True)),
                ("date", models.DateField(null=True)),
                (
                    "group",
                    models.TextField(help_text="Rows of one group share a fold: a compound's key without stereo."),
                ),
                (
                    "auxiliary",
                    models.BooleanField(
                        default=False,
                        help_text="Another concentration or a related assay: a model may learn it, but is not scored on it.",
                    ),
                ),
                (
                    "assay",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.assay",
                    ),
                ),
                (
                    "compound",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.compound"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="rows", to="modelling.dataset"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="DescriptorTable",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("columns", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="one_table_per_name",
                        violation_error_message="That name is taken.",
                    )
                ],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="descriptortable",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="b9d447730660e367deedd70459a4ec70717ff3be",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_2de80",
                    table="modelling_descriptortable",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddField(
            model_name="featureset",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="featureset",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="feature_sets", to="modelling.dataset"
            ),
        ),
        migrations.AddField(
            model_name="importedvalues",
            name="compound",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="importedvalues",
            name="table",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="rows",
                to="modelling.descriptortable",
            ),
        ),
        migrations.AddField(
            model_name="promotion",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="promotions", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="promotion",
            name="by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="assay",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="schedule", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="task",
            field=models.OneToOneField(
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="django_celery_beat.periodictask",
            ),
        ),
        migrations.AddField(
            model_name="scheduleevent",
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
            model_name="scheduleevent",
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
            model_name="scheduleevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="modelling.schedule",
            ),
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="candidate",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="prediction", to="modelling.candidate"
            ),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="trained_models", to="modelling.dataset"
            ),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="feature_set",
            field=models.ForeignKey(
                help_text="If its recipe holds a vote.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="trained_models",
                to="modelling.featureset",
            ),
        ),
        migrations.AddField(
            model_name="promotion",
            name="model",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="promotions", to="modelling.trainedmodel"
            ),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="model",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="blind_tests", to="modelling.trainedmodel"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "modelling_candidateevent" ("blind_test_id", "compound_id", "dropped_because", "id", "measured", "parent_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "similarity") VALUES (OLD."blind_test_id", OLD."compound_id", OLD."dropped_because", OLD."id", OLD."measured", OLD."parent_id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."similarity"); RETURN NULL;',
                    hash="04ebeaba88f440b915fb08914b67011c6e195a57",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_4f2c1",
                    table="modelling_candidate",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "modelling_candidateevent" ("blind_test_id", "compound_id", "dropped_because", "id", "measured", "parent_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "similarity") VALUES (OLD."blind_test_id", OLD."compound_id", OLD."dropped_because", OLD."id", OLD."measured", OLD."parent_id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."similarity"); RETURN NULL;',
                    hash="1754e4338e3072025b084ef63d0cfa980df48f27",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_eab78",
                    table="modelling_candidate",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(fields=("assay", "version"), name="one_dataset_per_version"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="dataset",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="ea37cc700ea39937a37b003d853652d08f556292",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_08b7c",
                    table="modelling_dataset",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="datasetrow",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="695f5cef3adf6753048e58e0b758d8823e9d2419",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_2bac4",
                    table="modelling_datasetrow",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="featureset",
            constraint=models.UniqueConstraint(fields=("assay", "version"), name="one_featureset_per_version"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="featureset",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="03abedf90f7be5cb030620d886b5bf71220a5f06",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_9de6d",
                    table="modelling_featureset",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="importedvalues",
            constraint=models.UniqueConstraint(fields=("table", "compound"), name="one_row_per_compound"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="importedvalues",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="85c3373f5dfa9512e724644f726cc21437b0d840",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_98884",
                    table="modelling_importedvalues",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="schedule",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."at" IS DISTINCT FROM (NEW."at") OR OLD."enabled" IS DISTINCT FROM (NEW."enabled") OR OLD."every" IS DISTINCT FROM (NEW."every") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."notify" IS DISTINCT FROM (NEW."notify"))',
                    func='INSERT INTO "modelling_scheduleevent" ("assay_id", "at", "enabled", "every", "id", "notify", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id") VALUES (OLD."assay_id", OLD."at", OLD."enabled", OLD."every", OLD."id", OLD."notify", _pgh_attach_context(), NOW(), \'update\', OLD."id"); RETURN NULL;',
                    hash="367f7abe7f028a630fa1d84a0d04ef70a34b5823",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_95cb2",
                    table="modelling_schedule",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="schedule",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "modelling_scheduleevent" ("assay_id", "at", "enabled", "every", "id", "notify", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id") VALUES (OLD."assay_id", OLD."at", OLD."enabled", OLD."every", OLD."id", OLD."notify", _pgh_attach_context(), NOW(), \'delete\', OLD."id"); RETURN NULL;',
                    hash="a1117f4d3fee91f91b9006b1a7e9fa922780f7db",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_94adc",
                    table="modelling_schedule",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="schedule",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "modelling_scheduleevent" ("assay_id", "at", "enabled", "every", "id", "notify", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id") VALUES (NEW."assay_id", NEW."at", NEW."enabled", NEW."every", NEW."id", NEW."notify", _pgh_attach_context(), NOW(), \'insert\', NEW."id"); RETURN NULL;',
                    hash="dd7084f3e6778f3dd1e24a081d3a2e8af96c339c",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_a090f",
                    table="modelling_schedule",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="sealedprediction",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="2487dd4b83458a4ce4276f3a830ae6b98ff14d0c",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_3e6ca",
                    table="modelling_sealedprediction",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(fields=("assay", "version"), name="one_trainedmodel_per_version"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="trainedmodel",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="b279b3172ae32e066771fb190d2128208f55601c",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_b9fa6",
                    table="modelling_trainedmodel",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="promotion",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="64b202d63097af9462ec36e0d0c14356a605c69c",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_e4d33",
                    table="modelling_promotion",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="blindtest",
            constraint=models.UniqueConstraint(fields=("assay", "round"), name="one_blind_test_per_round"),
        ),
    ]
