"""The Django project: settings, addresses, and the ASGI and Celery applications."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "comvas_site.settings")

# Imported here so that every process that sends a task uses this application's broker.
from comvas_site.celery import app as celery_app

__all__ = ["celery_app"]
