"""What admins see flags and voices called."""

from inference.events import AGGREGATE, PERSONAL
from inference.safety.guidance import GUIDANCE
from moral.voices import TITLES

FLAGS = {kind: kind.replace("self_harm", "self-harm").replace("_", " ").capitalize() for kind in GUIDANCE}
VOICE_NAMES = TITLES | {AGGREGATE: "Primary answer", PERSONAL: "Personal model"}
