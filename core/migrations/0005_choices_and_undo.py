from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0004_receipts"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="choices",
            field=models.JSONField(default=dict, help_text="Their other choices: sheets, header row, units and so on."),
        ),
        migrations.AddField(
            model_name="import",
            name="headings",
            field=models.JSONField(
                default=list, help_text="Of a file that loaded. Its choices are remembered for these."
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="made",
            field=models.JSONField(
                default=dict, help_text="The ids of the rows that it made, as core.made notes them."
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="recorded",
            field=models.BooleanField(default=True, help_text="Whether `made` is complete."),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.RunSQL(
            "UPDATE core_import SET recorded = false WHERE job_id IN (SELECT id FROM core_job WHERE attempts > 0)",
            migrations.RunSQL.noop,
        ),
    ]
