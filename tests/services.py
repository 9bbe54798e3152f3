"""Real PostgreSQL and Redis servers on loopback, for tests and benchmarks. Each is a context manager."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.waiting import wait_for


def program(name):
    """Debian keeps PostgreSQL's programs off the PATH, in a folder for each version."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))


def missing_programs():
    return [name for name in ("initdb", "redis-server") if not program(name)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, durable=False):
        self.port = free_port()
        self.url = self.address("postgres")
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="comvas-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=comvas", "--locale=C.UTF-8")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        if not listens(self.port):
            self._run("pg_ctl", "start", "--log=log", "-o", self._options)

    def stop(self, mode="fast"):
        if listens(self.port):
            self._run("pg_ctl", "stop", "--mode", mode)

    def address(self, database):
        return f"postgres://comvas@127.0.0.1:{self.port}/{database}"

    def new_database(self, name):
        self.query(f"CREATE DATABASE {name}")
        return self.address(name)

    def query(self, sql, *values):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else []

    def _run(self, name, *arguments):
        command = [program(name), "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        if not self.process or self.process.poll() is not None:
            command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            wait_for(lambda: listens(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()
