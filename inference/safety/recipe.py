"""The encoder under the safety classifier."""

from inference.encoder.recipe import Recipe
from inference.safety.windows import VOCABULARY_FILE

SAFETY = Recipe(
    key="safety",
    title="safety classifier",
    without_it="nothing can be generated",
    encoder="sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    revision="4328cf26390c98c5e3c738b4460a05b95f4911f5",
    vocabulary_file=VOCABULARY_FILE,
    layers=9,  # Of twelve. The last ones specialise in paraphrase, and separate emergencies less well.
    attention=(
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
    ),
    attention_norm="attention.output",
)
