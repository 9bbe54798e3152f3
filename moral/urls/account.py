from django.urls import path

from moral.views import account

urlpatterns = [
    path("account/", account.overview, name="account"),
    path("account/download/", account.download_data, name="download_data"),
    path("account/delete/", account.delete, name="delete_account"),
]
