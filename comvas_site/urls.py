from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

# The admin's own form has no limit on guesses, so it hands over to allauth's.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", include("moral.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
