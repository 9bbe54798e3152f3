"""Reads settings from the environment and the data folder, refusing bad ones by name."""

import os
import secrets
import stat
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from inference.config import home


def private_home() -> Path:
    try:
        folder = home()
        status = folder.stat()
        # A sticky folder such as /tmp is everyone's, and not ours to close.
        if status.st_mode & 0o077 and not status.st_mode & stat.S_ISVTX:
            folder.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot make a private data folder ({error}). Set COMVAS_HOME to a folder of your own."
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    if key := os.environ.get("COMVAS_SECRET_KEY"):
        return key
    file = folder / "secret_key"
    with FileLock(folder / "secret_key.lock", mode=0o600):  # Processes that start together must agree.
        file.touch(mode=0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text().strip()


def whole_number(name: str, default: int, *, least: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or int(text) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more.")
    return int(text)


def url(name: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    text = os.environ.get(name, "").strip()
    if not text:
        return None
    # The message leaves the value out, as it may hold a password.
    refusal = ImproperlyConfigured(f"{name} must be an address such as {example}")
    try:
        parts = urlsplit(text)
        _ = parts.port
    except ValueError:
        raise refusal from None
    if parts.scheme not in schemes or not parts.hostname:
        raise refusal
    return parts


def public_url() -> SplitResult | None:
    parts = url("COMVAS_URL", ("https", "http"), "https://comvas.example.org")
    if parts is None:
        return None
    if parts.path.strip("/"):
        raise ImproperlyConfigured("COMVAS_URL must have no path: ComVas needs a host name of its own.")
    # Browsers write an origin in lower case and without the scheme's own port.
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return SplitResult(parts.scheme, host, "", "", "")


def database(folder: Path) -> dict[str, Any]:
    address = os.environ.get("DATABASE_URL", "").strip()
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "comvas.sqlite3"}
    refusal = ImproperlyConfigured(
        "DATABASE_URL must be an address such as postgres://user:password@host/comvas"
    )
    if address:
        try:
            config = dict(dj_database_url.parse(address))
        except ValueError:
            raise refusal from None
    options = config.setdefault("OPTIONS", {})
    if config["ENGINE"].endswith("sqlite3"):
        pragmas = ("journal_mode=WAL", "synchronous=NORMAL", "secure_delete=ON", "temp_store=MEMORY")
        options.update(
            init_command="".join(f"PRAGMA {pragma};" for pragma in pragmas),
            transaction_mode="IMMEDIATE",
            timeout=20,
        )
    elif config["ENGINE"].endswith("postgresql"):
        connections = whole_number("COMVAS_DATABASE_CONNECTIONS", 10, least=2)
        config["ENGINE"] = "comvas_site.postgresql"
        # Giving up soon resets the pool's back-off, which would otherwise outlast an outage by minutes.
        pool = {"min_size": 1, "max_size": connections, "timeout": 10, "reconnect_timeout": 3}
        config["OPTIONS"] = {
            "pool": pool,
            "connect_timeout": 5,
            # A machine that vanishes must leave neither a query waiting nor a row locked.
            "keepalives_idle": 10,
            "tcp_user_timeout": 20_000,
            "options": "-c idle_in_transaction_session_timeout=30s",
        } | options
    else:
        raise refusal
    return config


def mail_settings() -> dict[str, Any]:
    server = url("COMVAS_EMAIL_URL", ("smtp", "smtps"), "smtp://user:password@mail.example.org:587")
    if server is None:
        return {"EMAIL_BACKEND": "django.core.mail.backends.console.EmailBackend"}
    implicit_tls = server.scheme == "smtps"
    return {
        "EMAIL_HOST": server.hostname,
        "EMAIL_PORT": server.port or (465 if implicit_tls else 587),
        "EMAIL_HOST_USER": unquote(server.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(server.password or ""),
        "EMAIL_USE_SSL": implicit_tls,
        "EMAIL_USE_TLS": not implicit_tls and server.hostname not in ("localhost", "127.0.0.1", "::1"),
        "EMAIL_TIMEOUT": 10,
    }
