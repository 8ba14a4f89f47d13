from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_parcels_and_pulses"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="A hash of the form's ticket and its values.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("address", models.TextField(help_text="The page that it led to.")),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
