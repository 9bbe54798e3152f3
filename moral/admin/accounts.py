"""Accounts and groups are for superusers: whoever can set a password or a permission can read anything."""

from typing import Any

import allauth.account.admin  # noqa: F401  Registers the page that is removed below.
from allauth.account.models import EmailAddress
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from moral.models import ApiKey, Consultation, MoralProfile, PersonalModel


class SuperusersOnly:
    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission


admin.site.unregister([EmailAddress, Group, User])


@admin.register(User)
class UserAdmin(SuperusersOnly, auth_admin.UserAdmin):
    list_display = ("username", "email", "is_staff", "is_active", "date_joined")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "email" in form.changed_data:  # Else the old address could still reset the password.
            EmailAddress.objects.filter(user=obj).delete()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Totals only. Django's own list would load and name every answer of every consultation."""
        owned = {
            "consultations": Consultation.objects.filter(user__in=objs),
            "profiles": MoralProfile.objects.filter(user__in=objs),
            "personal models": PersonalModel.objects.filter(profile__user__in=objs),
            "API keys": ApiKey.objects.filter(user__in=objs),
        }
        totals = {"users": len(objs)} | {name: rows.count() for name, rows in owned.items()}
        return [f"{user}, with everything in the account" for user in objs], totals, set(), []


@admin.register(Group)
class GroupAdmin(SuperusersOnly, auth_admin.GroupAdmin):
    pass
