"""`comvas web` and `comvas worker`, when nothing goes wrong in mid-answer."""

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.production.conftest import METRICS_TOKEN
from tests.production.stack import kill, stop
from tests.visitor import Visitor
from tests.waiting import wait_for


def ended_and_timed(address):
    text = Visitor(address).get("/metrics", Authorization=f"Bearer {METRICS_TOKEN}")
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    names = "consultations_ended_total", "first_word_seconds_count", "queue_wait_seconds_count"
    return [sum(sample.value for sample in samples if sample.name == f"comvas_{name}") for name in names]


def test_a_question_streams_from_a_worker_through_a_web_process_that_holds_no_model(stack, mid_stream):
    stack.steer(fault=None, pace=0.2)
    assert "Trained" in mid_stream.wait_for("done")["answers"]["care"]["source"]
    assert mid_stream.deltas
    (web,), (worker,) = stack.running("web"), stack.running("worker")
    libraries = " ".join(region.path for region in psutil.Process(web.pid).memory_maps())
    assert "psycopg" in libraries
    assert not any(name in libraries for name in ("torch", "onnxruntime"))
    wait_for(lambda: f"Consultation {mid_stream.id} ended: done" in worker.output())
    assert stack.run("worker", "--health").returncode == 0


def test_every_web_process_reports_the_whole_sites_metrics(stack, visitor, ask):
    before = ended_and_timed(visitor.address)
    ask().wait_for("done")
    wait_for(
        lambda: all(new > old for new, old in zip(ended_and_timed(visitor.address), before, strict=True))
    )
    newer = stack.start_web("--processes", "2")
    assert ended_and_timed(newer.address) == ended_and_timed(visitor.address)
    children = psutil.Process(newer.pid).children()
    assert len(children) >= 2
    assert stop(newer) == 0
    assert psutil.wait_procs(children, timeout=60)[1] == []


def test_a_worker_waits_for_its_engine_and_says_so(stack, visitor, ask):
    assert stop(*stack.running("worker")) == 0
    kill(*stack.running("engine"))
    stack.start_worker(until="Waiting for it")
    wait_for(lambda: "The model is not available." in visitor.get("/ask/"))
    stack.start_engine()
    wait_for(lambda: visitor.status("/healthz") == 200)
    ask().wait_for("done")


def test_a_process_that_could_not_work_with_the_others_refuses_to_start(servers):
    servers.postgres.start()
    empty = servers.postgres.new_database("unmigrated")
    assert "Run `comvas migrate` first" in servers.run("worker", DATABASE_URL=empty).stderr
    assert "needs REDIS_URL" in servers.run("web", REDIS_URL="").stderr
