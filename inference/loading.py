"""Builds the council that the environment asks for."""

from inference import config
from inference.bundle import find_bundle
from inference.council import Council
from inference.embedded.engine import EmbeddedEngine
from inference.safety.guard import load_guard


def load_council() -> Council:
    """Download and prepare whatever is missing. Raises ModelUnavailable, for the safety classifier too."""
    model = config.model_name()
    bundle = find_bundle(model, config.bundle_folder())
    guard = load_guard()
    engine = EmbeddedEngine(model, bundle.adapters, bundle.revision) if bundle else EmbeddedEngine(model)
    return Council(engine, bundle, guard)
