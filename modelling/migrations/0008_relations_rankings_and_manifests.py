import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0006_solutions_and_conditions"),
        ("modelling", "0007_usual_conditions"),
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0009_without_structure"),
    ]

    operations = [
        migrations.AddField(
            model_name="candidate",
            name="elsewhere",
            field=models.JSONField(
                db_default=[],
                default=list,
                help_text="What was expected of it in the other assays that it was chosen for.",
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="unbeaten",
            field=models.BooleanField(help_text="Whether no other candidate is expected to beat it in all.", null=True),
        ),
        migrations.AlterField(
            model_name="candidate",
            name="solubility_M",
            field=models.FloatField(
                help_text="Estimated, at the protocol's pH. 10 is a cap, and means that or more.",
                verbose_name="solubility (mol/L)",
            ),
        ),
        migrations.AlterField(
            model_name="candidateevent",
            name="solubility_M",
            field=models.FloatField(
                help_text="Estimated, at the protocol's pH. 10 is a cap, and means that or more.",
                verbose_name="solubility (mol/L)",
            ),
        ),
        migrations.CreateModel(
            name="Manifest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content",
                    models.TextField(
                        help_text="JSON. It gives the digest of the predictions, and not the predictions."
                    ),
                ),
                ("predictions", models.TextField(help_text="CSV.")),
                ("digest", models.CharField(help_text="The SHA-256 of the content.", max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "blind_test",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="manifests", to="modelling.blindtest"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("concentration_M", models.FloatField(verbose_name="concentration (mol/L)")),
                ("headings", models.JSONField(default=list, help_text="Of the catalogue's own columns.")),
                ("size", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "catalogue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.catalogue"
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rankings",
                        to="modelling.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="RankedCompound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveIntegerField()),
                ("prediction", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("in_domain", models.BooleanField(null=True)),
                ("message", models.TextField()),
                (
                    "known_results",
                    models.TextField(help_text="What the model had learnt of it, in this assay and in related ones."),
                ),
                ("tested", models.BooleanField(help_text="Whether the assay had, or awaited, a result for it.")),
                (
                    "dissolves",
                    models.BooleanField(
                        help_text="Whether it is estimated to dissolve to a tenth of the concentration."
                    ),
                ),
                ("hazards", models.TextField()),
                ("dangerous", models.BooleanField(help_text="Whether it is explosive or fatal, as far as is known.")),
                ("cost", models.FloatField(help_text="Of the grams for all replicates.", null=True)),
                ("cells", models.JSONField(help_text="The catalogue's own columns.")),
                ("numbers", models.JSONField(help_text="Those of them that are numbers, for sorting.")),
                (
                    "batch",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="registry.batch"
                    ),
                ),
                (
                    "compound",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="registry.compound"
                    ),
                ),
                (
                    "ranking",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="modelling.ranking",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Relation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("related", models.BooleanField()),
                (
                    "assay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="relations", to="experiments.assay"
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="experiments.assay"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RelationEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("related", models.BooleanField()),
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
                    "other",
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
                        to="modelling.relation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="manifest",
            trigger=pgtrigger.compiler.Trigger(
                name="frozen",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;",
                    hash="7d6f24137fbc81ad6cf0f2a4cc0f1f16b2546136",
                    operation="UPDATE OR DELETE",
                    pgid="pgtrigger_frozen_82cb2",
                    table="modelling_manifest",
                    when="BEFORE",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="rankedcompound",
            constraint=models.UniqueConstraint(fields=("ranking", "rank"), name="one_compound_per_rank"),
        ),
        migrations.AddConstraint(
            model_name="relation",
            constraint=models.UniqueConstraint(fields=("assay", "other"), name="one_relation_per_pair"),
        ),
        migrations.AddConstraint(
            model_name="relation",
            constraint=models.CheckConstraint(
                condition=models.Q(("assay", models.F("other")), _negated=True), name="no_relation_to_itself"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="relation",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "modelling_relationevent" ("assay_id", "id", "other_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "related") VALUES (OLD."assay_id", OLD."id", OLD."other_id", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."related"); RETURN NULL;',
                    hash="fe2bf33363be07ffa8f72ab4c945ec5298b43a71",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_7aada",
                    table="modelling_relation",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="relation",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "modelling_relationevent" ("assay_id", "id", "other_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "related") VALUES (OLD."assay_id", OLD."id", OLD."other_id", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."related"); RETURN NULL;',
                    hash="ddfcf966d88eaae0afdccb08d393d578b52d7074",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_16cfd",
                    table="modelling_relation",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="relation",
            trigger=pgtrigger.compiler.Trigger(
                name="insert_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "modelling_relationevent" ("assay_id", "id", "other_id", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "related") VALUES (NEW."assay_id", NEW."id", NEW."other_id", _pgh_attach_context(), NOW(), \'insert\', NEW."id", NEW."related"); RETURN NULL;',
                    hash="07e85204d96b30c1fbdb7e4276e2c4ea2f5d5900",
                    operation="INSERT",
                    pgid="pgtrigger_insert_insert_38f0b",
                    table="modelling_relation",
                    when="AFTER",
                ),
            ),
        ),
    ]
