"""Builds the council that the environment asks for.

Each kind of engine is imported only when it is used: both are slow to import.
"""

from contextlib import ExitStack

from inference import config
from inference.bundle import Bundle, find_bundle
from inference.council import Council
from inference.engine import Engine
from inference.safety.guard import load_guard


def load_council() -> Council:
    """Download and prepare whatever is missing. Raises ModelUnavailable, for the safety classifier too."""
    with ExitStack() as unless_loaded:
        engine, bundle = _main_engine()
        unless_loaded.callback(engine.close)
        guard = load_guard()
        council = Council(engine, bundle, guard, others=_other_engines(engine.model))
        unless_loaded.pop_all()
    return council


def _main_engine() -> tuple[Engine, Bundle | None]:
    if config.engine_url():
        from inference.server.connect import main_engine

        return main_engine()

    from inference.embedded.engine import EmbeddedEngine

    model = config.model_name()
    bundle = find_bundle(model, config.bundle_folder())
    engine = EmbeddedEngine(model, bundle.adapters, bundle.revision) if bundle else EmbeddedEngine(model)
    return engine, bundle


def _other_engines(main_model: str) -> list[Engine]:
    if not config.base_models():
        return []

    from inference.server.connect import other_engines

    return other_engines(main_model)
