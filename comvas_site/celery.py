from celery import Celery

app = Celery("comvas")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
