"""Builds the council that the environment asks for."""

import logging
from contextlib import ExitStack

from inference import config
from inference.bundle import Bundle, find_bundle
from inference.council import Council
from inference.embedded.engine import EmbeddedEngine
from inference.engine import Engine
from inference.errors import ModelUnavailable
from inference.estimate import Estimator, load_estimator
from inference.estimate.temptation import TemptationProbe
from inference.safety.guard import load_guard

logger = logging.getLogger(__name__)


def load_council(*, every_adapter: bool = False) -> Council:
    """Download and prepare whatever is missing. Raises ModelUnavailable, for the safety classifier too."""
    with ExitStack() as unless_loaded:
        engine, bundle = load_engine(every_adapter=every_adapter)
        unless_loaded.callback(engine.close)
        guard, estimator = load_guard(), _estimator()
        probe = TemptationProbe(estimator) if estimator else None
        council = Council(engine, bundle, guard, estimator, _other_engines(engine.model), probe)
        unless_loaded.pop_all()
    return council


def load_engine(*, every_adapter: bool = False) -> tuple[Engine, Bundle | None]:
    """Adapters that are held back would slow each step, so they are loaded only with `every_adapter`."""
    if config.engine_url():
        from inference.server.connect import main_engine  # The `openai` client is slow to import.

        return main_engine()
    model = config.model_name()
    bundle = find_bundle(model, config.bundle_folder())
    if not bundle:
        return EmbeddedEngine(model), None
    voices = bundle.adapters if every_adapter else bundle.serving
    return EmbeddedEngine(model, {voice: bundle.adapters[voice] for voice in voices}, bundle.revision), bundle


def _estimator() -> Estimator | None:
    try:
        return load_estimator()
    except ModelUnavailable as error:
        logger.warning("Going on without estimates. %s", error)
        return None


def _other_engines(main_model: str) -> list[Engine]:
    if not config.base_models():
        return []

    from inference.server.connect import other_engines

    return other_engines(main_model)
