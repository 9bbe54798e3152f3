from django.urls import path, re_path

from moral.api import views

urlpatterns = [
    path("v1/chat/completions", views.chat),
    path("v1/models", views.list_models),
    re_path(r"^v1/models/(?P<model_id>.+)$", views.show_model),
    re_path(r"^v1/", views.unknown),
]
