from django.urls import path

from moral.views import profiles

urlpatterns = [
    path("profiles/", profiles.listing, name="profiles"),
    path("profiles/new/", profiles.edit, name="new_profile"),
    path("profiles/<int:pk>/", profiles.edit, name="edit_profile"),
    path("profiles/<int:pk>/default/", profiles.make_default, name="default_profile"),
    path("profiles/<int:pk>/delete/", profiles.delete, name="delete_profile"),
]
