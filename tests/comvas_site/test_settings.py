import pytest

from tests import served

PRODUCTION = {
    "COMVAS_URL": "https://comvas.example.org",
    "DATABASE_URL": "postgres://comvas@127.0.0.1:1/comvas",
    "REDIS_URL": "redis://127.0.0.1:1/0",
}
DESCRIBE = """
import sys
import comvas_site.asgi, comvas_site.urls
from celery import current_app
from django.conf import settings
print(settings.DEBUG, settings.DATABASES["default"]["ENGINE"], settings.CHANNEL_LAYERS["default"]["BACKEND"])
print(current_app.conf.broker_url, {"onnxruntime", "torch", "transformers"} & set(sys.modules))
"""
DESCRIBE_TLS = """
from celery import current_app
tls = current_app.connection_for_write().ssl
print(tls["ssl_cert_reqs"].name if tls else False)
"""


def test_production_passes_the_deployment_check(tmp_path):
    result = served.run(tmp_path, "check", "--deploy", "--fail-level=WARNING", **PRODUCTION)
    assert "no issues (0 silenced)" in result.stdout, result.stderr


def test_addresses_switch_each_part_and_the_web_process_loads_no_model_library(tmp_path):
    result = served.run(tmp_path, "shell", "--no-imports", "-c", DESCRIBE, **PRODUCTION)
    assert result.stdout.split() == [
        "False",
        "comvas_site.postgresql",
        "channels_redis.pubsub.RedisPubSubChannelLayer",
        PRODUCTION["REDIS_URL"],
        "set()",
    ], result.stderr


@pytest.mark.parametrize(("scheme", "tls"), [("redis", "False"), ("rediss", "CERT_REQUIRED")])
def test_over_tls_the_broker_must_show_a_valid_certificate(tmp_path, scheme, tls):
    address = f"{scheme}://127.0.0.1:1/0"
    result = served.run(tmp_path, "shell", "--no-imports", "-c", DESCRIBE_TLS, REDIS_URL=address)
    assert (result.stdout.strip(), result.stderr) == (tls, "")


def test_a_bad_setting_gives_one_clear_line(tmp_path):
    result = served.run(tmp_path, "serve", COMVAS_CONCURRENCY="many")
    assert (result.returncode, result.stderr) == (
        1,
        "COMVAS_CONCURRENCY must be a whole number, 1 or more.\n",
    )
