from io import StringIO

from django.core.management import call_command

from inference import loading
from inference.errors import InvalidInput
from moral.management.commands import serve
from moral.models import WorkerStatus


def test_a_model_that_cannot_warm_up_is_closed_and_reported(transactional_db, council, engine, monkeypatch):
    def refuse(requests, outputs):
        raise InvalidInput("The prompt is too long for this model.")

    seen = []
    engine.submit = refuse
    monkeypatch.setattr(council, "close", lambda: seen.append("closed"))
    monkeypatch.setattr(loading, "load_council", lambda: council)
    monkeypatch.setattr(serve, "serve", lambda listener: seen.append(WorkerStatus.outage()))
    call_command("serve", port=0, stdout=StringIO(), stderr=StringIO())
    assert seen == ["closed", "The model is not available. The prompt is too long for this model."]
