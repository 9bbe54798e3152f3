import json
import re
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.web import PASSWORD


class Visitor:
    """Uses a running server over plain HTTP, with cookies."""

    def __init__(self, address):
        self.address = address
        self._opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))

    def get(self, path):
        with self._opener.open(self.address + path) as response:
            return response.read().decode()

    def post(self, path, **fields):
        """Send the form at `path`. Returns the path and the text of the page that it leads to."""
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(path))[1]
        data = urlencode(fields | {"csrfmiddlewaretoken": token}).encode()
        try:
            response = self._opener.open(self.address + path, data)
        except HTTPError as refusal:
            response = refusal
        with response:
            return urlsplit(response.url).path, response.read().decode()

    def sign_up(self):
        self.post(
            "/accounts/signup/",
            username="visitor",
            email="v@example.org",
            password1=PASSWORD,
            password2=PASSWORD,
        )
        return self

    def snapshot(self, path):
        return json.loads(self.get(f"{path}snapshot/"))
