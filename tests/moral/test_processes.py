import logging
import socket
from unittest.mock import Mock

from moral import processes


def test_each_further_web_process_logs_as_much_as_the_first(monkeypatch, caplog):
    monkeypatch.setattr(processes, "Multiprocess", supervisor := Mock())
    caplog.set_level(logging.INFO, "moral")
    with socket.socket() as listener:
        processes.serve(listener, 2)
    logging.getLogger("moral").setLevel(logging.NOTSET)
    supervisor.call_args.args[0].configure_logging()  # What uvicorn does first in each new process.
    assert logging.getLogger("moral").level == logging.INFO
