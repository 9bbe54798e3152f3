import re

from tests import served
from tests.moral.api.client import connect, outcome
from tests.scripted import REPLY
from tests.visitor import Visitor
from tests.web import QUESTION


def test_a_newcomer_makes_a_key_and_chats_and_the_log_keeps_neither(tmp_path):
    with served.serving(tmp_path / "home") as server:
        visitor = Visitor(server.address).sign_up()
        _, page = visitor.post("/account/keys/", name="Terminal")
        secret = re.search(r'id="secret" value="(.+?)"', page)[1]
        assert f'value="{server.address}/v1"' in page
        with connect(server.address, secret) as api:
            for stream in (False, True):
                text, reason = outcome(api, stream=stream)
                assert (text.endswith(REPLY), reason) == (True, "stop")
        assert visitor.get("/history/").count(QUESTION) >= 2
    for private in (secret, "marzipan", "Traceback"):
        assert private not in server.output()
