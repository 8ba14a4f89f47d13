from django.apps import AppConfig, apps
from django.contrib.admin import apps as admin_apps
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class EudioConfig(AppConfig):
    name = "eudio"

    def ready(self) -> None:
        from eudio import addresses, roles

        connection_created.connect(addresses.tell_server_of_silence)
        # The signal comes once for each app, when all are migrated, so any one will do.
        post_migrate.connect(roles.synchronise, sender=apps.get_app_config("core"))


class AdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "eudio.logins.Site"
