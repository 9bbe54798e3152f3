"""Which other weights are worth putting to the aggregator."""

from collections.abc import Mapping

from inference.engine import Prompt
from inference.errors import InvalidInput
from inference.events import AGGREGATE
from inference.foundations import FOUNDATION_KEYS
from inference.profile import Profile
from inference.prompts import heard_foundations
from inference.voices import voice_prompt
from moral.models import Answer, Consultation

MAX_WHAT_IFS = 10
_WHY_ALIKE = (
    "ComVas hears which values matter most, not their exact weights. Try making another value the heaviest."
)


def check_what_if(original: Consultation, profile: Profile) -> None:
    """Raises InvalidInput unless `profile` would tell the aggregator something that it has not been told."""
    earlier = list(original.what_ifs.order_by("created_at"))
    if len(earlier) >= MAX_WHAT_IFS:
        raise InvalidInput(f"This consultation has {MAX_WHAT_IFS} what-ifs, the limit. Remove one first.")
    answers = original.ordered_answers()
    usable = {one.voice: one.text for one in answers if one.status == Answer.Status.DONE}
    trained = any(one.bundle for one in answers if one.voice == AGGREGATE)
    perspectives = {key: usable[key] for key in FOUNDATION_KEYS if key in usable}

    def told(weights: Mapping[str, float]) -> Prompt | None:
        held = Profile(weights)
        if perspectives.keys().isdisjoint(heard_foundations(held)):
            return None
        return voice_prompt(AGGREGATE, original.question, held, perspectives, trained=trained)

    wanted = told(profile.weights)
    if wanted is None:
        raise InvalidInput(
            "None of the perspectives that these weights favour gave an answer that can be used."
        )
    if wanted == told(original.weights):
        raise InvalidInput(f"These weights would give the answer that you already have. {_WHY_ALIKE}")
    for number, other in enumerate(earlier, start=1):
        if (other.is_open or other.state == Consultation.State.DONE) and wanted == told(other.weights):
            raise InvalidInput(f"These weights would give the same answer as what-if {number}. {_WHY_ALIKE}")
