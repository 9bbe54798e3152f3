from queue import SimpleQueue

from inference.engine import Request
from inference.prompts import plain_prompt

QUESTION = "Should I tell my friend about the zebra?"


def start(engine, adapter=None, question=QUESTION, max_tokens=50, **options):
    request, outputs = Request(plain_prompt(question), max_tokens, adapter, **options), SimpleQueue()
    engine.submit([request], outputs)
    return request, outputs


def finish(outputs):
    """How the request ended, and its text or the error's cause."""
    text = ""
    while not (output := outputs.get(timeout=300)).end:
        text += output.text
    return output.end, output.text if output.end == "error" else text + output.text


def answer(engine, *arguments, **options):
    return finish(start(engine, *arguments, **options)[1])
