import json
import re
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.web import PASSWORD


class Visitor:
    """Uses a running server over plain HTTP, with cookies."""

    def __init__(self, address):
        self.address = address
        self._jar = HTTPCookieProcessor()
        self._opener = build_opener(self._jar, ProxyHandler({}))

    @property
    def cookies(self):
        return "; ".join(f"{cookie.name}={cookie.value}" for cookie in self._jar.cookiejar)

    def get(self, path, **headers):
        with self._opener.open(Request(self.address + path, headers=headers)) as response:
            return response.read().decode()

    def status(self, path):
        try:
            self.get(path)
        except HTTPError as refusal:
            with refusal:
                return refusal.code
        return 200

    def post(self, path, form=None, **fields):
        """Send the form at `form` or `path`. Returns the path and the text of the page that it leads to."""
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(form or path))[1]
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
