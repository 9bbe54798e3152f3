from django.urls import path

from moral.views import public

urlpatterns = [
    path("", public.welcome, name="welcome"),
    path("help/", public.help_page, name="help"),
    path("healthz", public.health, name="health"),
    path("healthz/web", public.health, {"needs_model": False}),
    path("metrics", public.metrics),
]
