from django.db import migrations


class Migration(migrations.Migration):
    """The tables keep their names."""

    dependencies = [("core", "0005_choices_and_undo")]

    operations = [
        migrations.AlterModelTable("parcel", "core_parcel"),
        migrations.AlterModelTable("pulse", "core_pulse"),
        migrations.RenameModel("Parcel", "JobArrays"),
        migrations.RenameModel("Pulse", "Heartbeat"),
    ]
