import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0005_solvents"),
    ]

    operations = [
        migrations.CreateModel(
            name="Merge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("moved", models.JSONField(default=dict, help_text="Each app notes here what it moved.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AlterModelOptions(
            name="catalogueentry",
            options={"verbose_name_plural": "catalogue entries"},
        ),
        migrations.AddField(
            model_name="compound",
            name="proton_key",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="synonym",
            name="form",
            field=models.TextField(help_text="Of the batch that it came with, if it did.", null=True),
        ),
        migrations.AlterField(
            model_name="batch",
            name="label",
            field=models.TextField(blank=True, help_text="As it stands on the bottle.", verbose_name="name"),
        ),
        migrations.AlterField(
            model_name="batchevent",
            name="label",
            field=models.TextField(blank=True, help_text="As it stands on the bottle.", verbose_name="name"),
        ),
        migrations.AddConstraint(
            model_name="compound",
            constraint=models.UniqueConstraint(
                condition=models.Q(("proton_key__isnull", False)), fields=("proton_key",), name="one_proton_key"
            ),
        ),
        migrations.AlterConstraint(
            model_name="batch",
            name="purity_in_percent",
            constraint=models.CheckConstraint(
                condition=models.Q(("purity_percent__gt", 0), ("purity_percent__lte", 100)),
                name="purity_in_percent",
                violation_error_message="The purity must be above 0 and at most 100 %.",
            ),
        ),
        migrations.AddField(
            model_name="merge",
            name="alias",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="merges", to="registry.compound"
            ),
        ),
        migrations.AddField(
            model_name="merge",
            name="kept",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="absorbed", to="registry.compound"
            ),
        ),
    ]
