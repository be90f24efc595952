"""Passages of real people's published prompts, of which only our `triage` labels are kept here."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from git import Git, GitCommandError

from wikiwright.errors import WikiwrightError
from wikiwright.inference.prompting.recipes import FOLDER
from wikiwright.stages.spelling import normalize

# By "commit:file": a line's number, the span of its prompt, and the label, which a model gave.
LABELS = FOLDER / "checker" / "public_labels.json"


def public_cases(clones: Sequence[Path]) -> Iterator[dict[str, str]]:
    for file, labelled in json.loads(LABELS.read_bytes()).items():
        lines = _read(clones, file).split("\n")
        for number, start, end, answer in labelled:
            row = json.loads(lines[number - 1])
            prompt = row if isinstance(row, str) else row["prompt"]
            yield {"message": normalize(prompt[start:end].replace("**", "")), "answer": answer}


def _read(clones: Sequence[Path], file: str) -> str:
    for clone in clones:
        with suppress(GitCommandError):
            return str(Git(clone).show(file))
    raise WikiwrightError(f"None of these clones has {file}.")
