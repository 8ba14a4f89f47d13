import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("modelling", "0005_fill_sealed_meaning"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger(
            model_name="candidate",
            name="sealed",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="candidate",
            trigger=pgtrigger.compiler.Trigger(
                name="sealed",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n                    IF NEW.blind_test_id <> OLD.blind_test_id OR NEW.compound_id <> ALL (\n                        SELECT OLD.compound_id UNION\n                        SELECT merged_into_id FROM registry_compound\n                        WHERE id = OLD.compound_id AND merged_into_id IS NOT NULL UNION\n                        SELECT alias_id FROM registry_merge WHERE kept_id = OLD.compound_id\n                    ) THEN\n                        RAISE EXCEPTION 'Cannot move a sealed prediction, except by a merge';\n                    END IF;\n                    RETURN NEW;\n                ",
                    hash="2e0238764abe3158831f5bf7230e88fd4088e35a",
                    operation='UPDATE OF "blind_test_id", "compound_id"',
                    pgid="pgtrigger_sealed_4ad07",
                    table="modelling_candidate",
                    when="BEFORE",
                ),
            ),
        ),
    ]
