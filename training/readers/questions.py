"""Questions to train on: one a line in a text file, or a column of a table."""

from pathlib import Path

from inference.textfile import read_lines
from training.readers.mic import is_mic, read_mic_questions
from training.readers.table import JSON_SUFFIXES, Row, read_table

# After our own name: DailyDilemmas', Counsel Chat's and MIC's.
QUESTION = ("question", "questions", "dilemma_situation", "questionTitle", "Q")
_TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)


def question_of(row: Row) -> str:
    """Counsel Chat keeps a question in two cells, of which the second may be empty."""
    if details := row.optional("questionText"):
        row = Row(row.path, row.number, {"question": f"{details} {row.optional('question')}"})
    return row.question("question")


def read_questions(path: Path) -> list[str]:
    """In the file's order, without repeats."""
    if path.suffix.lower() in _TABLE_SUFFIXES:
        rows = read_table(path, [QUESTION])
        if is_mic(rows[0]):
            return read_mic_questions(path)
    else:
        rows = [Row(path, number, {"question": line}) for number, line in read_lines(path).items()]
    return list(dict.fromkeys(map(question_of, rows)))
