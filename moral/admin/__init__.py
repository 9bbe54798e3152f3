from django.contrib import admin

from moral.admin import access, accounts, history, site_settings

__all__ = ["access", "accounts", "history", "site_settings"]

admin.site.site_header = admin.site.site_title = "ComVas administration"
admin.site.index_title = "Overview"
