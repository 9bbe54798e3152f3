"""Personal adapters, lent to vLLM for as long as a consultation needs them.

Threads share a loan. Workers do not: each loan has its own name on the server, so that no worker can
unload what another is using. A loan also has its own copy of the files, since vLLM reads them again
after an eviction, and the first borrower's folder may be gone by then.
"""

import json
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inference import config
from inference.adapters import ADAPTER_FILES, MAX_RANK, Adapter
from inference.errors import ModelUnavailable
from inference.events import PERSONAL
from inference.names import adapter_name
from inference.server.connection import Connection, Refused
from inference.server.inspection import Inspector

_UNLOAD_SECONDS = 5  # A consultation cannot end before this does.


class _Loan:
    def __init__(self, alias: str) -> None:
        self.alias = alias
        self.folder = config.adapters_folder() / alias
        # Held until the loan ends or its process dies.
        self.claim = FileLock(f"{self.folder}.loan", thread_local=False)
        self.loading = threading.Lock()
        self.borrowers = 0
        self.proven = False


class Loans:
    def __init__(self, connection: Connection, inspector: Inspector) -> None:
        self._connection = connection
        self._inspector = inspector
        self._loans: dict[str, _Loan] = {}
        self._counting = threading.Lock()

    def alias(self, name: str) -> str | None:
        loan = self._loans.get(name)
        return loan.alias if loan else None

    @contextmanager
    def lend(self, folder: Path) -> Iterator[str]:
        require_servable(folder)
        name = adapter_name(PERSONAL, folder)
        with self._counting:
            loan = self._loans.setdefault(name, _Loan(f"{name}-{secrets.token_hex(4)}"))
            loan.borrowers += 1
        try:
            self._load(loan, folder)
            yield name
        finally:
            with self._counting:
                loan.borrowers -= 1
                if last := not loan.borrowers:
                    del self._loans[name]
            if last and loan.claim.is_locked:
                self._end(loan)

    def end_abandoned(self) -> None:
        """Clear up after workers that were killed."""
        for claim in config.adapters_folder().glob("*.loan"):
            loan = _Loan(claim.stem)
            with suppress(Timeout):
                loan.claim.acquire(blocking=False)
                self._end(loan)

    def _load(self, loan: _Loan, source: Path) -> None:
        run = self._connection.run
        run(self._inspector.check())
        with loan.loading:
            if not loan.claim.is_locked:
                _copy(source, loan)
            # A restarted server has forgotten the loan.
            if loan.alias not in run(self._connection.models()):
                loan.proven = False
                body = {"lora_name": loan.alias, "lora_path": str(loan.folder)}
                try:
                    run(self._connection.post("/load_lora_adapter", body))
                except Refused as refusal:
                    raise ModelUnavailable(
                        f"The model server could not load the personal model (HTTP {refusal.status}). It "
                        "must be started by `comvas vllm`, and be able to read the worker's adapters folder."
                    ) from None
            if not loan.proven:
                run(self._inspector.require_effect(PERSONAL, loan.alias))
                loan.proven = True

    def _end(self, loan: _Loan) -> None:
        with suppress(ModelUnavailable):  # A server that is down has lost it anyway.
            body = {"lora_name": loan.alias}
            self._connection.run(self._connection.post("/unload_lora_adapter", body, _UNLOAD_SECONDS))
        shutil.rmtree(loan.folder, ignore_errors=True)
        Path(loan.claim.lock_file).unlink(missing_ok=True)
        loan.claim.release()


def require_servable(folder: Path) -> None:
    """Refuse what vLLM would reject, or would run as something else."""
    Adapter.load(folder)
    rank = json.loads((folder / ADAPTER_FILES[0]).read_bytes())["r"]
    if rank > MAX_RANK:
        raise ModelUnavailable(f"The adapter has rank {rank}, and the model server's limit is {MAX_RANK}.")


def _copy(source: Path, loan: _Loan) -> None:
    try:
        loan.claim.acquire()
        loan.folder.mkdir(mode=0o700)
        for file in ADAPTER_FILES:
            shutil.copyfile(source / file, loan.folder / file)
    except OSError as error:
        raise ModelUnavailable(f"The personal model could not be copied: {error.strerror}.") from error
