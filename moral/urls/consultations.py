from django.urls import path

from moral.views import ask, consultation, history

urlpatterns = [
    path("ask/", ask.ask, name="ask"),
    path("history/", history.history, name="history"),
    path("consultations/<uuid:pk>/", consultation.result, name="consultation"),
    path("consultations/<uuid:pk>/snapshot/", consultation.snapshot, name="snapshot"),
    path("consultations/<uuid:pk>/stop/", consultation.stop, name="stop"),
    path("consultations/<uuid:pk>/retry/", consultation.retry, name="retry"),
    path("consultations/<uuid:pk>/again/", ask.ask, name="ask_again"),
    path("consultations/<uuid:pk>/delete/", consultation.delete, name="delete_consultation"),
]
