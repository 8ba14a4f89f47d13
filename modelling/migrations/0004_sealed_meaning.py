import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("modelling", "0003_blind_test_life"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="blindtest",
            name="sealed",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="candidate",
            name="update_update",
        ),
        migrations.AddField(
            model_name="blindtest",
            name="cancelled_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="cancelled_because",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="cancelled_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="blindtest",
            name="conditions",
            field=models.JSONField(
                default={}, help_text="The assay's material and protocol when the predictions were sealed."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidate",
            name="concentration_M",
            field=models.FloatField(
                default=0, help_text="What its predictions are sealed for.", verbose_name="concentration (mol/L)"
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="candidate",
            name="measured_on",
            field=models.DateField(help_text="The first day of that result, if it is known.", null=True),
        ),
        migrations.AddField(
            model_name="candidate",
            name="results",
            field=models.JSONField(default=list, help_text="Every result of the compound, with why it does not score."),
        ),
        migrations.AddField(
            model_name="promotion",
            name="data_hash",
            field=models.CharField(
                default="", help_text="Of the assay's data when the choice was made.", max_length=64
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="promotion",
            name="previous",
            field=models.ForeignKey(
                help_text="The choice that rolling back returns to.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="modelling.promotion",
            ),
        ),
        migrations.AddField(
            model_name="sealedprediction",
            name="known_from",
            field=models.JSONField(help_text="The compound's results that the model had learnt.", null=True),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="definition",
            field=models.JSONField(default={}, help_text="What the recipe's name meant when it was trained."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="refit_of",
            field=models.ForeignKey(
                help_text="The version whose method had changed.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="refits",
                to="modelling.trainedmodel",
            ),
        ),
        migrations.AddField(
            model_name="trainedmodel",
            name="solvents",
            field=models.JSONField(
                default=dict, help_text="For reactions: each solvent's values as it learnt them, by id."
            ),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="other_scores",
            field=models.JSONField(
                default=list, help_text="On compounds known elsewhere, and of every other predictor."
            ),
        ),
        migrations.AlterField(
            model_name="blindtest",
            name="scores",
            field=models.JSONField(help_text="Of its model, on the new compounds if there are any.", null=True),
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
                    ("cancelled", "Cancelled"),
                ],
                default="proposed",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="candidate",
            name="doubtful",
            field=models.BooleanField(help_text="Whether that is below its concentration."),
        ),
        migrations.AlterField(
            model_name="candidate",
            name="measured",
            field=models.FloatField(help_text="The result that answers what was sealed.", null=True),
        ),
        migrations.AlterField(
            model_name="candidateevent",
            name="doubtful",
            field=models.BooleanField(help_text="Whether that is below its concentration."),
        ),
        migrations.AlterField(
            model_name="candidateevent",
            name="measured",
            field=models.FloatField(help_text="The result that answers what was sealed.", null=True),
        ),
        migrations.AlterField(
            model_name="trainedmodel",
            name="methods",
            field=models.JSONField(help_text="The version of its learner, and of each descriptor family that it uses."),
        ),
        migrations.AlterField(
            model_name="trainedmodel",
            name="parameters",
            field=models.JSONField(help_text="All of the learner's: its constants, defaults and seed included."),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="blindtest",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."assay_id" IS DISTINCT FROM (NEW."assay_id") OR OLD."model_id" IS DISTINCT FROM (NEW."model_id") OR OLD."conditions" IS DISTINCT FROM (NEW."conditions"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="a029ff1c3d51e67dc5c0260868f3b03dba1e8c19",
                    operation="UPDATE",
                    pgid="pgtrigger_sealed_a5dc2",
                    table="modelling_blindtest",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="blindtest",
            trigger=pgtrigger.compiler.Trigger(
                name="cancelled",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."cancelled_at" IS NOT NULL)',
                    func='RAISE EXCEPTION \'pgtrigger: Cannot update of "cancelled_at", "cancelled_because" rows from % table\', TG_TABLE_NAME;',
                    hash="8773bd34778c6ed76caeff5a5cd4c011b5399aa2",
                    operation='UPDATE OF "cancelled_at", "cancelled_because"',
                    pgid="pgtrigger_cancelled_d5ee3",
                    table="modelling_blindtest",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed_solution",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."concentration_M" IS DISTINCT FROM (NEW."concentration_M"))',
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;",
                    hash="cc246ab77f32cc2d7f6a8024121ace39eef7a3d4",
                    operation="UPDATE",
                    pgid="pgtrigger_sealed_solution_90609",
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
                    condition='WHEN (OLD."batch_id" IS DISTINCT FROM (NEW."batch_id") OR OLD."blind_test_id" IS DISTINCT FROM (NEW."blind_test_id") OR OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."doubtful" IS DISTINCT FROM (NEW."doubtful") OR OLD."dropped_because" IS DISTINCT FROM (NEW."dropped_because") OR OLD."experiment_id" IS DISTINCT FROM (NEW."experiment_id") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."insoluble" IS DISTINCT FROM (NEW."insoluble") OR OLD."measured" IS DISTINCT FROM (NEW."measured") OR OLD."parent_id" IS DISTINCT FROM (NEW."parent_id") OR OLD."reason" IS DISTINCT FROM (NEW."reason") OR OLD."reserve" IS DISTINCT FROM (NEW."reserve") OR OLD."similarity" IS DISTINCT FROM (NEW."similarity") OR OLD."solubility_M" IS DISTINCT FROM (NEW."solubility_M"))',
                    func='INSERT INTO "modelling_candidateevent" ("batch_id", "blind_test_id", "compound_id", "doubtful", "dropped_because", "experiment_id", "id", "insoluble", "measured", "parent_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "reason", "reserve", "similarity", "solubility_M") VALUES (OLD."batch_id", OLD."blind_test_id", OLD."compound_id", OLD."doubtful", OLD."dropped_because", OLD."experiment_id", OLD."id", OLD."insoluble", OLD."measured", OLD."parent_id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."reason", OLD."reserve", OLD."similarity", OLD."solubility_M"); RETURN NULL;',
                    hash="a9ec47c67ae938c1508b05fabdfb754cf25e2ed4",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_4f2c1",
                    table="modelling_candidate",
                    when="AFTER",
                ),
            ),
        ),
    ]
