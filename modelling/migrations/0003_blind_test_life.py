import django.contrib.postgres.fields
import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0002_initial"),
        ("modelling", "0002_reactions"),
        ("registry", "0003_no_statistics"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CatalogueColumn",
            fields=[
                (
                    "key",
                    models.UUIDField(
                        help_text="A hash of the catalogue, the block and what is computed.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("block", models.UUIDField(help_text="A hash of the block's structures.")),
                ("content", models.BinaryField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Landscape",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "tested",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="The compounds that had a result when it was drawn.",
                        size=None,
                    ),
                ),
                ("entries", models.PositiveIntegerField(help_text="How many the catalogue had.")),
                (
                    "explained",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), help_text="The two axes' shares of the variance.", size=None
                    ),
                ),
                ("arrays", models.BinaryField(help_text="In the safetensors format.")),
                ("drawn_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AlterModelOptions(
            name="sealedprediction",
            options={"ordering": ["id"]},
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="candidate",
            name="update_update",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="candidate",
            name="delete_delete",
        ),
        migrations.AddField(
            model_name="blindtest",
            name="choices",
            field=models.JSONField(default=dict, help_text="The selection's aim and filters."),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="notes",
            field=models.TextField(blank=True, help_text="What the selection passed over."),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="ordered_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="other_scores",
            field=models.JSONField(default=list, help_text="Of every other predictor's."),
        ),
        migrations.AddField(
            model_name="candidate",
            name="batch",
            field=models.ForeignKey(
                help_text="What to order.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="registry.batch",
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="doubtful",
            field=models.BooleanField(default=False, help_text="Whether that is below the protocol's concentration."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidate",
            name="experiment",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="experiments.experiment"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="insoluble",
            field=models.BooleanField(default=False, help_text="Whether that is why it was dropped."),
        ),
        migrations.AddField(
            model_name="candidate",
            name="reason",
            field=models.TextField(default="", help_text="Why it was chosen."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidate",
            name="reserve",
            field=models.BooleanField(default=False, help_text="It is sealed, but tested only if it replaces another."),
        ),
        migrations.AddField(
            model_name="candidate",
            name="solubility_M",
            field=models.FloatField(
                default=0, help_text="Estimated, at the protocol's pH.", verbose_name="solubility (mol/L)"
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="batch",
            field=models.ForeignKey(
                db_constraint=False,
                help_text="What to order.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="registry.batch",
            ),
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="doubtful",
            field=models.BooleanField(default=False, help_text="Whether that is below the protocol's concentration."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="experiment",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                related_query_name="+",
                to="experiments.experiment",
            ),
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="insoluble",
            field=models.BooleanField(default=False, help_text="Whether that is why it was dropped."),
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="reason",
            field=models.TextField(default="", help_text="Why it was chosen."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="reserve",
            field=models.BooleanField(default=False, help_text="It is sealed, but tested only if it replaces another."),
        ),
        migrations.AddField(
            model_name="candidateevent",
            name="solubility_M",
            field=models.FloatField(
                default=0, help_text="Estimated, at the protocol's pH.", verbose_name="solubility (mol/L)"
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="box",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.FloatField(),
                default=list,
                help_text="The members' least, quartiles and greatest.",
                size=None,
            ),
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="model",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="modelling.trainedmodel"
            ),
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="predictor",
            field=models.TextField(default="", help_text="The model's name, or the one that the user gave."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="sealed_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="scores",
            field=models.JSONField(help_text="Of its model's predictions.", null=True),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="seed",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="state",
            field=models.CharField(
                choices=[
                    ("proposed", "Proposed"),
                    ("ordered", "Ordered"),
                    ("measured", "Measured"),
                    ("scored", "Scored"),
                ],
                default="proposed",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="strategy",
            field=models.CharField(blank=True, help_text="Empty if the candidates were chosen by hand.", max_length=50),
        ),
        migrations.AlterField(
            model_name="sealedprediction",
            name="candidate",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="predictions", to="modelling.candidate"
            ),
        ),
        migrations.AlterField(
            model_name="sealedprediction",
            name="high",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="sealedprediction",
            name="in_domain",
            field=models.BooleanField(null=True),
        ),
        migrations.AlterField(
            model_name="sealedprediction",
            name="low",
            field=models.FloatField(null=True),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="blindtest",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."model_id" IS DISTINCT FROM (NEW."model_id"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="c24e8d673e755d17ad9c61869439bcc8326be3dd",
                    operation="UPDATE",
                    pgid="pgtrigger_sealed_a5dc2",
                    table="modelling_blindtest",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n                    IF NEW.blind_test_id <> OLD.blind_test_id OR NEW.compound_id <> ALL (\n                        SELECT OLD.compound_id UNION\n                        SELECT merged_into_id FROM registry_compound\n                        WHERE id = OLD.compound_id AND merged_into_id IS NOT NULL\n                    ) THEN\n                        RAISE EXCEPTION 'Cannot move a sealed prediction, except by a merge';\n                    END IF;\n                    RETURN NEW;\n                ",
                    hash="8cd3483e7896bcfd85fef55f32373afcee544808",
                    operation='UPDATE OF "blind_test_id", "compound_id"',
                    pgid="pgtrigger_sealed_4ad07",
                    table="modelling_candidate",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "modelling_candidateevent" ("batch_id", "blind_test_id", "compound_id", "doubtful", "dropped_because", "experiment_id", "id", "insoluble", "measured", "parent_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reason", "reserve", "similarity", "solubility_M") VALUES (OLD."batch_id", OLD."blind_test_id", OLD."compound_id", OLD."doubtful", OLD."dropped_because", OLD."experiment_id", OLD."id", OLD."insoluble", OLD."measured", OLD."parent_id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."reason", OLD."reserve", OLD."similarity", OLD."solubility_M"); RETURN NULL;',
                    hash="46c8b24b561aac7a9ee0e3c2530bf2754aedc9d3",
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
                    func='INSERT INTO "modelling_candidateevent" ("batch_id", "blind_test_id", "compound_id", "doubtful", "dropped_because", "experiment_id", "id", "insoluble", "measured", "parent_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reason", "reserve", "similarity", "solubility_M") VALUES (OLD."batch_id", OLD."blind_test_id", OLD."compound_id", OLD."doubtful", OLD."dropped_because", OLD."experiment_id", OLD."id", OLD."insoluble", OLD."measured", OLD."parent_id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."reason", OLD."reserve", OLD."similarity", OLD."solubility_M"); RETURN NULL;',
                    hash="1820a5deffb1b933fbcd092deb768e2fbb74c20f",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_eab78",
                    table="modelling_candidate",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="sealedprediction",
            constraint=models.UniqueConstraint(fields=("candidate", "model"), name="one_prediction_per_model"),
        ),
        migrations.AddConstraint(
            model_name="sealedprediction",
            constraint=models.UniqueConstraint(
                condition=models.Q(("model", None)),
                fields=("candidate", "predictor"),
                name="one_prediction_per_predictor",
            ),
        ),
        migrations.AddField(
            model_name="cataloguecolumn",
            name="catalogue",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.catalogue"
            ),
        ),
        migrations.AddField(
            model_name="landscape",
            name="assay",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="landscapes", to="experiments.assay"
            ),
        ),
        migrations.AddField(
            model_name="landscape",
            name="catalogue",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.catalogue"
            ),
        ),
        migrations.AddConstraint(
            model_name="landscape",
            constraint=models.UniqueConstraint(
                fields=("assay", "catalogue"), name="one_landscape", nulls_distinct=False
            ),
        ),
    ]
