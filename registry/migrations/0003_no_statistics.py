from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("registry", "0002_initial")]

    # ANALYZE would sort molecules, and comparing two with many fragments takes factorial time.
    operations = [
        migrations.RunSQL(
            "ALTER TABLE registry_structure ALTER mol SET STATISTICS 0, ALTER fingerprint SET STATISTICS 0",
            migrations.RunSQL.noop,
        )
    ]
