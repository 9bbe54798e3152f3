from django.urls import path

from moral.views import account, ask, consultation, history, profiles, public

urlpatterns = [
    path("", public.welcome, name="welcome"),
    path("help/", public.help_page, name="help"),
    path("healthz", public.health, name="health"),
    path("ask/", ask.ask, name="ask"),
    path("history/", history.history, name="history"),
    path("consultations/<uuid:pk>/", consultation.result, name="consultation"),
    path("consultations/<uuid:pk>/snapshot/", consultation.snapshot, name="snapshot"),
    path("consultations/<uuid:pk>/stop/", consultation.stop, name="stop"),
    path("consultations/<uuid:pk>/retry/", consultation.retry, name="retry"),
    path("consultations/<uuid:pk>/again/", ask.ask, name="ask_again"),
    path("consultations/<uuid:pk>/delete/", consultation.delete, name="delete_consultation"),
    path("profiles/", profiles.listing, name="profiles"),
    path("profiles/new/", profiles.edit, name="new_profile"),
    path("profiles/<int:pk>/", profiles.edit, name="edit_profile"),
    path("profiles/<int:pk>/default/", profiles.make_default, name="default_profile"),
    path("profiles/<int:pk>/delete/", profiles.delete, name="delete_profile"),
    path("account/", account.overview, name="account"),
    path("account/download/", account.download_data, name="download_data"),
    path("account/delete/", account.delete, name="delete_account"),
]
