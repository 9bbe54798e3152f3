from django.utils import timezone

from moral.models import WorkerStatus
from moral.worker.housekeeping import report
from tests.web import configure


def test_health_is_good_only_while_a_worker_with_a_model_reports(client, db):
    assert client.get("/healthz").status_code == 503
    report("broken", [], "No model.")
    assert client.get("/healthz").status_code == 503
    report("sound", ["scripted"], "")
    assert client.get("/healthz").status_code == 200
    WorkerStatus.objects.filter(name="sound").update(seen_at=timezone.now() - WorkerStatus.SILENCE)
    assert client.get("/healthz").status_code == 503


def test_local_emergency_help_needs_no_account_and_stays_text(client, db):
    configure(emergency_help="<b>Ring</b> 999\nhttps://help.example.org")
    page = client.get("/help/").text
    assert "&lt;b&gt;Ring&lt;/b&gt; 999<br>" in page
    assert 'href="https://help.example.org"' in page
