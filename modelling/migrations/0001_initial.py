import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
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
            ],
            options={
                "abstract": False,
            },
        ),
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
            name="Dataset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField(help_text="Counted for each assay.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "hash",
                    models.CharField(help_text="SHA-256 of the rows' content, without any database id.", max_length=64),
                ),
                ("size", models.PositiveIntegerField()),
                ("left_out", models.JSONField(help_text="The results that it does not take, each with the reason.")),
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
            },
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
                ("vote", models.JSONField(help_text="The runners-up, the frequencies, and each fold's own winner.")),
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
    ]
