"""Reads a text file that a user names."""

from pathlib import Path

from inference.errors import InvalidInput


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    if not text.strip():
        raise InvalidInput(f"{path} is empty.")
    return text


def read_lines(path: Path) -> dict[int, str]:
    """The lines that hold anything, by their number."""
    return {number: line for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
