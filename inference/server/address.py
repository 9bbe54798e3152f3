"""Where a model server is, with its credentials kept apart so that no message or log can show them."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from inference.errors import InvalidInput


@dataclass(frozen=True)
class Address:
    url: str
    authorization: str = field(default="", repr=False)

    @classmethod
    def parse(cls, url: str, variable: str, key: str = "") -> "Address":
        """`user:password@` is basic authentication, and `:key@` an API key. With no path, /v1 is meant."""
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        # An "@" after the host means that a password's "/" was taken for the start of the path.
        if not valid or re.search(r"[\s?#]", url) or not url.isprintable() or "@" in parts.path:
            raise InvalidInput(
                f"{variable} needs an address such as http://127.0.0.1:8001/v1, with no query. "
                "Percent-encode special characters in a password."
            )
        password = unquote(parts.password or "")
        key = key or ("" if parts.username else password)
        if not re.fullmatch(r"[!-~]*", key):
            raise InvalidInput(f"The API key for {variable} may hold only ASCII characters, and no spaces.")
        if key and parts.username:
            raise InvalidInput(f"{variable} has a user name and an API key. Give only one of them.")
        authorization = f"Bearer {key}" if key else ""
        if parts.username:
            authorization = "Basic " + b64encode(f"{unquote(parts.username)}:{password}".encode()).decode()
        host = parts.netloc.rpartition("@")[2]
        return cls(f"{parts.scheme}://{host}{parts.path.rstrip('/') or '/v1'}", authorization)
