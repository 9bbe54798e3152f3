"""Chat clients also ask their model for titles, tags and suggestions. None is a dilemma to consult on."""

import json
import re

from moral.api.chat_request import ChatRequest
from moral.api.errors import ApiError

TITLE_WORDS = 8
TITLE_CHARS = 60
_FIRST_MESSAGE = re.compile(r"^user: *(\S.*)", re.IGNORECASE | re.MULTILINE)


def title_if_asked(request: ChatRequest) -> str | None:
    """A title is the chat's opening words. Any other chore is refused, and a real question gives None."""
    prompt = request.messages[-1].text if request.messages else ""
    from_open_webui = prompt.startswith("### Task:") and "<chat_history>" in prompt
    from_librechat = "5-word-or-less title for the conversation" in prompt.partition("\n")[0]
    if not (from_open_webui or from_librechat):
        return None
    task = " ".join(prompt.splitlines()[:2])
    opening = _FIRST_MESSAGE.search(prompt)
    if not opening or not re.search(r"\btitle\b", task):
        raise ApiError(400, "not_a_question", "ComVas answers dilemmas, not a chat client’s own tasks.")
    title = " ".join(opening[1].split()[:TITLE_WORDS])[:TITLE_CHARS]
    return json.dumps({"title": title}) if from_open_webui else title
