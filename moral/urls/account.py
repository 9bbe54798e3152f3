from django.urls import path

from moral.views import account

urlpatterns = [
    path("account/", account.overview, name="account"),
    path("account/download/", account.download_data, name="download_data"),
    path("account/keys/", account.create_key, name="create_key"),
    path("account/keys/<int:pk>/revoke/", account.revoke_key, name="revoke_key"),
    path("account/delete/", account.delete, name="delete_account"),
]
