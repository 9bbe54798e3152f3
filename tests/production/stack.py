"""A whole site on loopback, each part a process of its own. Only the model server follows a script."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import count

from tests import model_server, served
from tests.services import Postgres, Redis, free_port, listens
from tests.waiting import wait_for


class Stack:
    def __init__(self, folder, postgres, redis, variables):
        self.folder, self.postgres, self.redis = folder, postgres, redis
        self.processes = []
        self._numbers = count()
        self._engine_port = free_port()
        self.engine_url = f"http://127.0.0.1:{self._engine_port}"
        self._bundle = model_server.write_bundle(folder / "bundle")
        self.variables = model_server.environment(self.engine_url, self._bundle) | variables
        self.variables |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}

    def run(self, *arguments, **variables):
        return served.run(self.folder / "home", *arguments, **self.variables | variables)

    def start_engine(self):
        command = [sys.executable, "-m", "tests.model_server", "--bundle", str(self._bundle)]
        engine = self._start("engine", [*command, "--port", str(self._engine_port)])
        self.wait_until(engine, lambda: listens(self._engine_port))
        return engine

    def start_web(self, *arguments):
        port = free_port()
        web = self._start("web", [*served.REAL, "web", "--port", str(port), *arguments])
        web.address = f"http://127.0.0.1:{port}"
        self.wait_until(web, lambda: listens(port))
        return web

    def start_worker(self, command=served.SCRIPTED, until="is ready", **variables):
        worker = self._start("worker", [*command, "worker"], **variables)
        self.wait_until(worker, lambda: until in worker.output())
        return worker

    def running(self, kind):
        return [process for process in self.processes if process.kind == kind and process.poll() is None]

    def steer(self, **script):
        return model_server.steer(self.engine_url, **script)

    def wait_until(self, process, condition):
        wait_for(lambda: process.poll() is not None or condition(), seconds=600)
        assert process.poll() is None, process.output()

    def _start(self, kind, command, **variables):
        log = self.folder / f"{kind}-{next(self._numbers)}.log"
        environment = served.environment(self.folder / "home", **self.variables | variables)
        with log.open("w") as file:
            process = subprocess.Popen(command, env=environment, cwd=served.ROOT, stdout=file, stderr=file)
        process.kind, process.output = kind, log.read_text
        self.processes.append(process)
        return process


def stop(process):
    process.terminate()
    try:
        return process.wait(60)
    finally:
        kill(process)


def kill(process):
    process.kill()
    process.wait()


@contextmanager
def migrated_stack(folder, durable=False, **variables):
    with Postgres(durable) as postgres, Redis() as redis, ExitStack() as at_end:
        stack = Stack(folder, postgres, redis, variables)
        migrated = stack.run("migrate")
        assert migrated.returncode == 0, migrated.stderr
        try:
            yield stack
        finally:
            for process in stack.processes:
                at_end.callback(stop, process)
