"""Settings, from the environment. docs/configuration.md describes each variable."""

import os
import ssl
import warnings
from pathlib import Path
from typing import Any

from comvas_site import environment

HOME = environment.private_home()
SECRET_KEY = environment.secret_key(HOME)
DEBUG = False

# A wheel keeps the templates and static files inside this package; a checkout, beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INSTALLED_APPS = [
    "moral",
    "training",
    "allauth",
    "allauth.account",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "comvas_site.middleware.protective_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "comvas_site.urls"
ASGI_APPLICATION = "comvas_site.asgi.application"
DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
MEDIA_ROOT = HOME / "storage"  # Personal models. No address serves it.

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "moral.templatetags.comvas"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "moral.context.site",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So there is no collectstatic step.
# Under ASGI, Django remarks on each of WhiteNoise's responses. The files are small, so it does no harm.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

# The public address. Without one, ComVas answers to loopback names only.

_public = environment.public_url()
PUBLIC_ORIGIN = _public.geturl() if _public else ""
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _public:
    ALLOWED_HOSTS.append(str(_public.hostname))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ORIGIN]
    ALLAUTH_TRUSTED_PROXY_COUNT = environment.whole_number("COMVAS_PROXIES", 1, least=0)
if _public and _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz(/web)?$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Accounts

# Every port of localhost shares its cookies, so Django's own names would clash with other programs'.
SESSION_COOKIE_NAME = "comvas_session"
CSRF_COOKIE_NAME = "comvas_csrf"
CSRF_COOKIE_HTTPONLY = True
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "ask"
PASSWORD_RESET_TIMEOUT = 3600

globals().update(_mail := environment.mail_settings())
SENDS_MAIL = "EMAIL_HOST" in _mail
DEFAULT_FROM_EMAIL = (
    os.environ.get("COMVAS_EMAIL_FROM") or f"comvas@{ALLOWED_HOSTS[-1] if _public else 'localhost'}"
)

ACCOUNT_ADAPTER = "moral.accounts.AccountAdapter"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "ComVas: "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_MAIL else "none"
ACCOUNT_FORMS = {"login": "moral.accounts.SignInForm"}
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*", "password2*"]

# The queue, the sockets' channel layer and the rate limits' cache: in this process, or on Redis

CONCURRENCY = environment.whole_number("COMVAS_CONCURRENCY", 4, least=1)
LEASE_SECONDS = environment.whole_number("COMVAS_LEASE_SECONDS", 20, least=2)
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The worker finds a question whose message was lost.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        # At the default size, a few hundred wrong usernames would push the other limits' counts out.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
CHANNEL_LAYERS: dict[str, dict[str, Any]]
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, float]
_redis = environment.url("REDIS_URL", ("redis", "rediss"), "redis://localhost:6379/0")
REDIS_URL = _redis.geturl() if _redis else ""
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):
        # Left to itself, Celery would send the password to a server with any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    # A worker waits for the broker for ever; a request never does.
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
    # Together these make a worker take a message only when it has a free thread.
    CELERY_TASK_ACKS_LATE = True
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
    CACHES["default"].update(BACKEND="comvas_site.cache.RedisOrMemoryCache", LOCATION=REDIS_URL)
    CHANNEL_LAYERS = {
        "default": {
            # Publishing takes one command, and leaves no words in Redis.
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_connect_timeout": 1}]},
        }
    }
else:
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.05}
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
    CHANNEL_LAYERS = {"default": {"BACKEND": "moral.broadcast.ThreadSafeMemoryLayer"}}

METRICS_TOKEN = os.environ.get("COMVAS_METRICS_TOKEN", "").strip()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "class": "comvas_site.logs.PrivateFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Its lines hold query strings, and so search terms.
        "uvicorn.access": {"handlers": [], "level": "WARNING", "propagate": False},
    },
}
