from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0008_row_keys"),
    ]

    operations = [
        migrations.AlterField(
            model_name="batch",
            name="formula_weight",
            field=models.FloatField(null=True, verbose_name="formula weight (g/mol)"),
        ),
        migrations.AlterField(
            model_name="batchevent",
            name="formula_weight",
            field=models.FloatField(null=True, verbose_name="formula weight (g/mol)"),
        ),
        migrations.AlterField(
            model_name="compound",
            name="weight",
            field=models.FloatField(db_index=True, null=True, verbose_name="weight (g/mol)"),
        ),
        migrations.AlterField(
            model_name="compoundevent",
            name="weight",
            field=models.FloatField(null=True, verbose_name="weight (g/mol)"),
        ),
    ]
