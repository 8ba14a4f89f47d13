import datetime

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("django_celery_beat", "0019_alter_periodictasks_options"),
    ]

    operations = [
        migrations.CreateModel(
            name="Backup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("scheduled", "Scheduled"),
                            ("requested", "Requested"),
                            ("upgrade", "Before an upgrade"),
                        ],
                        max_length=10,
                    ),
                ),
                ("machine", models.TextField()),
                ("path", models.TextField()),
                ("size_bytes", models.BigIntegerField()),
                ("made_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["-made_at"],
            },
        ),
        migrations.CreateModel(
            name="BackupSchedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("enabled", models.BooleanField(default=True)),
                (
                    "every",
                    models.CharField(
                        choices=[("hour", "Hour"), ("day", "Day"), ("week", "Week, on Sunday")],
                        default="day",
                        max_length=10,
                    ),
                ),
                (
                    "at",
                    models.TimeField(
                        default=datetime.time(3, 0),
                        help_text="In the server's time zone. Hourly backups take its minutes.",
                    ),
                ),
                (
                    "keep_latest",
                    models.PositiveSmallIntegerField(
                        default=14,
                        help_text="This many of the latest scheduled backups are kept.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "keep_months",
                    models.PositiveSmallIntegerField(
                        default=12, help_text="So is the first of each month, for this many months."
                    ),
                ),
                (
                    "task",
                    models.OneToOneField(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="django_celery_beat.periodictask",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("id", 1), ("keep_latest__gte", 1)), name="one_backup_schedule"
                    )
                ],
            },
        ),
    ]
