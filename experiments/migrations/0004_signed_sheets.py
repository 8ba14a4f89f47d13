from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def queue_evaluation(apps: Any, schema_editor: Any) -> None:
    if apps.get_model("experiments", "Assay").objects.exists():
        title = "Evaluate the experiments by today's rules"
        apps.get_model("core", "Job").objects.create(kind="reevaluate_all", title=title)


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_parcels_and_pulses"),
        ("experiments", "0003_reactions"),
    ]

    operations = [
        migrations.CreateModel(
            name="SignedSheet",
            fields=[
                (
                    "experiment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="signed_sheet",
                        serialize=False,
                        to="experiments.experiment",
                    ),
                ),
                ("content", models.JSONField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RunPython(queue_evaluation, migrations.RunPython.noop),
    ]
