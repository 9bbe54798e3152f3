"""Finds out what kind of server the environment names, and builds its engine."""

import logging

from inference import config
from inference.bundle import Bundle, find_bundle
from inference.engine import Engine
from inference.errors import InvalidInput, ModelUnavailable
from inference.server.address import Address
from inference.server.connection import Connection
from inference.server.generic import GenericEngine
from inference.server.vllm import VllmEngine

logger = logging.getLogger(__name__)


def main_engine() -> tuple[Engine, Bundle | None]:
    address = Address.parse(config.engine_url(), "COMVAS_ENGINE_URL", config.engine_key())
    connection = Connection(address, config.engine_patience())
    try:
        return _engine_for(connection)
    except BaseException:
        connection.close()
        raise


def other_engines(main_model: str) -> list[Engine]:
    """Their servers are not asked anything yet: one that is down must not stop the start."""
    addresses = {name: Address.parse(url, "COMVAS_BASE_MODELS") for name, url in config.base_models().items()}
    if main_model in addresses:
        raise InvalidInput(f"COMVAS_BASE_MODELS names “{main_model}”, which is already the main model.")
    patience = config.engine_patience()
    return [GenericEngine(Connection(address, patience), name) for name, address in addresses.items()]


def _engine_for(connection: Connection) -> tuple[Engine, Bundle | None]:
    try:
        cards = connection.run(connection.models())
    except ModelUnavailable as error:
        raise ModelUnavailable(f"{error} Check COMVAS_ENGINE_URL, and that the server has started.") from None
    model = config.model_name()
    if any(card.get("owned_by") == "vllm" for card in cards.values()):
        bundle = find_bundle(model, config.bundle_folder())
        adapters, revision = (bundle.adapters, bundle.revision) if bundle else ({}, None)
        return VllmEngine(connection, model, adapters, revision), bundle
    if config.bundle_folder():
        raise ModelUnavailable(
            "COMVAS_BUNDLE is set, but the model server is not vLLM, so it cannot be used."
        )
    if len(cards) == 1 and not config.chosen_model():
        (model,) = cards
    engine = GenericEngine(connection, model)
    try:
        engine.check()
    except ModelUnavailable as error:
        raise ModelUnavailable(f"{error} Set COMVAS_MODEL to the one to use.") from None
    logger.info("The model server is not vLLM, so every voice is prompted")
    return engine, None
