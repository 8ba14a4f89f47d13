from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0009_without_structure"),
    ]

    operations = [
        migrations.AddField(
            model_name="catalogue",
            name="is_example",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="synonym",
            name="from_dictionary",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
