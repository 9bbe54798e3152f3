from django.apps import AppConfig


class MoralConfig(AppConfig):
    name = "moral"
    verbose_name = "ComVas"

    def ready(self) -> None:
        from moral import signals  # noqa: F401
