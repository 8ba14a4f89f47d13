import django.db.models.deletion
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("experiments", "0002_initial"),
        ("modelling", "0001_initial"),
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0002_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
                ("learner", models.CharField(max_length=50)),
                ("parameters", models.JSONField(help_text="All of the learner's, defaults and seed included.")),
                ("libraries", models.JSONField()),
                ("weights", models.BinaryField(help_text="Plain arrays, in the safetensors format.")),
                ("validation", models.JSONField()),
                ("decision", models.TextField(help_text="Whether it became current when it was trained, and why.")),
            ],
            options={
                "verbose_name": "model",
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="blindtest",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="blind_tests", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="catalogue",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="registry.catalogue"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="blind_test",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="candidates", to="modelling.blindtest"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="compound",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="candidacies", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="parent",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="blind_test",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="modelling.blindtest",
            ),
        ),
        migrations.AddField(
            model_name="candidateevent",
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
            model_name="candidateevent",
            name="parent",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="registry.compound",
            ),
        ),
        migrations.AddField(
            model_name="candidateevent",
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
            model_name="candidateevent",
            name="pgh_obj",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="events",
                to="modelling.candidate",
            ),
        ),
        migrations.AddField(
            model_name="dataset",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="datasetrow",
            name="assay",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="datasetrow",
            name="compound",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="datasetrow",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="rows", to="modelling.dataset"
            ),
        ),
        migrations.AddConstraint(
            model_name="descriptortable",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="one_table_per_name",
                violation_error_message="That name is taken.",
            ),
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
                on_delete=django.db.models.deletion.PROTECT, related_name="trained_models", to="modelling.featureset"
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
