"""Every view needs a signed-in user unless it says otherwise, and finds objects through that user."""

from django.contrib.auth.models import User
from django.http import HttpRequest


class UserRequest(HttpRequest):
    user: User
