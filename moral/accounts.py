from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from moral.models import SiteSettings


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return SiteSettings.load().sign_up_is_open
