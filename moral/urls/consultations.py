from django.urls import path

from moral.views import ask, consultation, explore, history

urlpatterns = [
    path("ask/", ask.ask, name="ask"),
    path("history/", history.history, name="history"),
    path("consultations/<uuid:pk>/", consultation.result, name="consultation"),
    path("consultations/<uuid:pk>/snapshot/", consultation.snapshot, name="snapshot"),
    path("consultations/<uuid:pk>/stop/", consultation.stop, name="stop"),
    path("consultations/<uuid:pk>/retry/", consultation.retry, name="retry"),
    path("consultations/<uuid:pk>/again/", ask.ask, name="ask_again"),
    path("consultations/<uuid:pk>/what-if/", explore.what_if, name="what_if"),
    path("consultations/<uuid:pk>/follow-up/", explore.follow_up, name="follow_up"),
    path("consultations/<uuid:pk>/rate/", explore.rate, name="rate"),
    path("consultations/<uuid:pk>/markdown/", consultation.as_markdown, name="export_markdown"),
    path("consultations/<uuid:pk>/json/", consultation.as_json, name="export_json"),
    path("consultations/<uuid:pk>/delete/", consultation.delete, name="delete_consultation"),
]
