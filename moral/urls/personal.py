from django.urls import path

from moral.views import personal

urlpatterns = [
    path("profiles/<int:pk>/personal/", personal.progress, name="personal_progress"),
    path("profiles/<int:pk>/personal/train/", personal.train, name="train_personal"),
    path("profiles/<int:pk>/personal/cancel/", personal.cancel, name="cancel_personal"),
    path("profiles/<int:pk>/personal/delete/", personal.delete, name="delete_personal"),
]
