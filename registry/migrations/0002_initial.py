import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import registry.cartridge


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pghistory", "0007_auto_20250421_0444"),
        ("registry", "0001_extensions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.TextField(blank=True, verbose_name="name as submitted")),
                ("submitted", models.TextField(verbose_name="structure as submitted")),
                ("smiles", models.TextField(help_text="With counter-ions and solvent.", verbose_name="SMILES")),
                ("form", models.TextField(blank=True, help_text="What one parent comes with, such as '2 Na, H2O'.")),
                ("formula_weight", models.FloatField(verbose_name="formula weight (g/mol)")),
                ("parents_per_formula", models.PositiveSmallIntegerField()),
                ("cas", models.CharField(blank=True, max_length=20, verbose_name="CAS number")),
                ("supplier", models.CharField(blank=True)),
                ("supplier_code", models.CharField(blank=True, verbose_name="catalogue number")),
                ("lot", models.CharField(blank=True)),
                ("purity_percent", models.FloatField(blank=True, null=True, verbose_name="purity (%)")),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="Compound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(blank=True)),
                ("smiles", models.TextField(verbose_name="SMILES")),
                ("formula", models.TextField()),
                ("weight", models.FloatField(db_index=True, verbose_name="weight (g/mol)")),
                (
                    "elements",
                    django.contrib.postgres.fields.ArrayField(base_field=models.CharField(max_length=3), size=None),
                ),
                ("inchikey", models.CharField(db_collation="C", max_length=27, verbose_name="InChIKey")),
                ("inchi_key", models.UUIDField(null=True, unique=True)),
                ("tautomer_key", models.UUIDField(null=True, unique=True)),
                (
                    "rules",
                    models.TextField(help_text="The versions of the identity rules and of RDKit that made the keys."),
                ),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "merged_into",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="aliases",
                        to="registry.compound",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Catalogue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="one_catalogue_per_name",
                        violation_error_message="That name is taken.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="CatalogueEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="catalogue_entries",
                        to="registry.batch",
                    ),
                ),
                (
                    "catalogue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="registry.catalogue",
                    ),
                ),
                (
                    "compound",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="catalogue_entries",
                        to="registry.compound",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BatchEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("label", models.TextField(blank=True, verbose_name="name as submitted")),
                ("submitted", models.TextField(verbose_name="structure as submitted")),
                ("smiles", models.TextField(help_text="With counter-ions and solvent.", verbose_name="SMILES")),
                ("form", models.TextField(blank=True, help_text="What one parent comes with, such as '2 Na, H2O'.")),
                ("formula_weight", models.FloatField(verbose_name="formula weight (g/mol)")),
                ("parents_per_formula", models.PositiveSmallIntegerField()),
                ("cas", models.CharField(blank=True, max_length=20, verbose_name="CAS number")),
                ("supplier", models.CharField(blank=True)),
                ("supplier_code", models.CharField(blank=True, verbose_name="catalogue number")),
                ("lot", models.CharField(blank=True)),
                ("purity_percent", models.FloatField(blank=True, null=True, verbose_name="purity (%)")),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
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
                        to="registry.batch",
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="batch",
            name="compound",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="batches", to="registry.compound"
            ),
        ),
        migrations.CreateModel(
            name="CompoundEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.TextField(blank=True)),
                ("smiles", models.TextField(verbose_name="SMILES")),
                ("formula", models.TextField()),
                ("weight", models.FloatField(verbose_name="weight (g/mol)")),
                ("inchikey", models.CharField(db_collation="C", max_length=27, verbose_name="InChIKey")),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "merged_into",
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
                        to="registry.compound",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Synonym",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("key", models.TextField()),
                (
                    "compound",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="synonyms", to="registry.compound"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SynonymEvent",
            fields=[
                ("pgh_id", models.AutoField(primary_key=True, serialize=False)),
                ("pgh_created_at", models.DateTimeField(auto_now_add=True)),
                ("pgh_label", models.TextField(help_text="The event label.")),
                ("id", models.BigIntegerField()),
                ("name", models.TextField()),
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
                        to="registry.synonym",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Structure",
            fields=[
                (
                    "compound",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="structure",
                        serialize=False,
                        to="registry.compound",
                    ),
                ),
                ("mol", registry.cartridge.MolField(null=True)),
                ("fingerprint", registry.cartridge.FingerprintField()),
            ],
            options={
                "indexes": [
                    django.contrib.postgres.indexes.GistIndex(fields=["mol"], name="structure_mol"),
                    django.contrib.postgres.indexes.GistIndex(fields=["fingerprint"], name="structure_fingerprint"),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="compound",
            index=models.Index(fields=["inchikey"], name="compound_inchikey"),
        ),
        migrations.AddIndex(
            model_name="compound",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)), fields=["merged_into"], name="compound_aliases"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="compound",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."created_at" IS DISTINCT FROM (NEW."created_at") OR OLD."formula" IS DISTINCT FROM (NEW."formula") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."inchikey" IS DISTINCT FROM (NEW."inchikey") OR OLD."merged_into_id" IS DISTINCT FROM (NEW."merged_into_id") OR OLD."name" IS DISTINCT FROM (NEW."name") OR OLD."smiles" IS DISTINCT FROM (NEW."smiles") OR OLD."weight" IS DISTINCT FROM (NEW."weight"))',
                    func='INSERT INTO "registry_compoundevent" ("created_at", "formula", "id", "inchikey", "merged_into_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "smiles", "weight") VALUES (OLD."created_at", OLD."formula", OLD."id", OLD."inchikey", OLD."merged_into_id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."smiles", OLD."weight"); RETURN NULL;',
                    hash="91cf3bc5a43f3abe0d0b2d74ebc242cadf5c07a8",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_52dc4",
                    table="registry_compound",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="compound",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "registry_compoundevent" ("created_at", "formula", "id", "inchikey", "merged_into_id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "smiles", "weight") VALUES (OLD."created_at", OLD."formula", OLD."id", OLD."inchikey", OLD."merged_into_id", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."smiles", OLD."weight"); RETURN NULL;',
                    hash="fe03456f2dfb627a9b72563226f35de2634a57da",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_14f21",
                    table="registry_compound",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddConstraint(
            model_name="catalogueentry",
            constraint=models.UniqueConstraint(fields=("catalogue", "batch"), name="one_entry_per_batch"),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=django.contrib.postgres.indexes.HashIndex(
                condition=models.Q(("cas", ""), _negated=True), fields=["cas"], name="batch_cas"
            ),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=django.contrib.postgres.indexes.HashIndex(
                condition=models.Q(("supplier_code", ""), _negated=True),
                fields=["supplier_code"],
                name="batch_supplier_code",
            ),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.CheckConstraint(
                condition=models.Q(("purity_percent__gt", 0), ("purity_percent__lte", 100)), name="purity_in_percent"
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="batch",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.* IS DISTINCT FROM NEW.*)",
                    func='INSERT INTO "registry_batchevent" ("cas", "compound_id", "created_at", "extra", "form", "formula_weight", "id", "label", "lot", "parents_per_formula", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "purity_percent", "smiles", "submitted", "supplier", "supplier_code") VALUES (OLD."cas", OLD."compound_id", OLD."created_at", OLD."extra", OLD."form", OLD."formula_weight", OLD."id", OLD."label", OLD."lot", OLD."parents_per_formula", _pgh_attach_context(), NOW(), \'update\', OLD."id", OLD."purity_percent", OLD."smiles", OLD."submitted", OLD."supplier", OLD."supplier_code"); RETURN NULL;',
                    hash="09c7abdf57f06b7142b20ae18f5e5f807c6e59a1",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_79b3e",
                    table="registry_batch",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="batch",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "registry_batchevent" ("cas", "compound_id", "created_at", "extra", "form", "formula_weight", "id", "label", "lot", "parents_per_formula", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id", "purity_percent", "smiles", "submitted", "supplier", "supplier_code") VALUES (OLD."cas", OLD."compound_id", OLD."created_at", OLD."extra", OLD."form", OLD."formula_weight", OLD."id", OLD."label", OLD."lot", OLD."parents_per_formula", _pgh_attach_context(), NOW(), \'delete\', OLD."id", OLD."purity_percent", OLD."smiles", OLD."submitted", OLD."supplier", OLD."supplier_code"); RETURN NULL;',
                    hash="bbc0dd4826983ae568420595763a30e994673a96",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_452b2",
                    table="registry_batch",
                    when="AFTER",
                ),
            ),
        ),
        migrations.AddIndex(
            model_name="synonym",
            index=django.contrib.postgres.indexes.HashIndex(fields=["key"], name="synonym_key"),
        ),
        migrations.AddIndex(
            model_name="synonym",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.indexes.OpClass(django.db.models.functions.text.Lower("name"), "gin_trgm_ops"),
                name="synonym_trigrams",
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="synonym",
            trigger=pgtrigger.compiler.Trigger(
                name="update_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition='WHEN (OLD."compound_id" IS DISTINCT FROM (NEW."compound_id") OR OLD."id" IS DISTINCT FROM (NEW."id") OR OLD."name" IS DISTINCT FROM (NEW."name"))',
                    func='INSERT INTO "registry_synonymevent" ("compound_id", "id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id") VALUES (OLD."compound_id", OLD."id", OLD."name", _pgh_attach_context(), NOW(), \'update\', OLD."id"); RETURN NULL;',
                    hash="f5f9c0a4d532c9ebac890556f5090b0f6a6e7e49",
                    operation="UPDATE",
                    pgid="pgtrigger_update_update_1ff06",
                    table="registry_synonym",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="synonym",
            trigger=pgtrigger.compiler.Trigger(
                name="delete_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func='INSERT INTO "registry_synonymevent" ("compound_id", "id", "name", "pgh_context_id", "pgh_created_at", "pgh_label", "pgh_obj_id") VALUES (OLD."compound_id", OLD."id", OLD."name", _pgh_attach_context(), NOW(), \'delete\', OLD."id"); RETURN NULL;',
                    hash="02a1b71e504a2b1d13fb6e03244532f1e32535b8",
                    operation="DELETE",
                    pgid="pgtrigger_delete_delete_0b084",
                    table="registry_synonym",
                    when="AFTER",
                ),
            ),
        ),
    ]
