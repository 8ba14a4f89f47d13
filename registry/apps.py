from django.apps import AppConfig


class RegistryConfig(AppConfig):
    name = "registry"

    def ready(self) -> None:
        from registry.services import curation, importing, rekeying  # noqa: F401 (register their importer and job)
