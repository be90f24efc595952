"""Adapters and training rows as files, laid out as mlx-lm has them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar, cast

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wikiwright.errors import WikiwrightError
from wikiwright.home import private_folder, write_private
from wikiwright.inference.engine import Chat
from wikiwright.inference.prompting.adapter_prompts import Wording
from wikiwright.inference.prompting.cases import Split, load_cases
from wikiwright.inference.prompting.recipes import RECIPE_FILE
from wikiwright.ledger.knowledge.adapters import AdapterFiles
from wikiwright.tasks.serving import CONFIG_FILE, WEIGHTS_FILE
from wikiwright.training.tuning.rows import Row

PROMPTS_FILE = "prompts.yaml"
# The source of the rows in `cases/`.
CASES = "cases"
_LARGEST_WEIGHTS_BYTES = 1000 * 2**20  # Postgres holds a gigabyte in one value

_Shape = TypeVar("_Shape", bound=BaseModel)


@dataclass(frozen=True)
class Example:
    prompt: str
    chat: Chat
    answer: str
    source: str


@dataclass(frozen=True)
class Dataset:
    prompts: Mapping[str, Wording]
    train: list[Example]
    valid: list[Example]

    @classmethod
    def of(cls, rows: Iterable[Row], prompts: Mapping[str, Wording]) -> "Dataset":
        """The project's own cases, and then the rows from the owner's chats."""
        templates = {name: wording.template(name) for name, wording in prompts.items()}
        dataset = cls(prompts, [], [])
        for name, template in templates.items():
            for side, split in ((dataset.train, "train"), (dataset.valid, "dev")):
                side += [
                    Example(name, template.chat(case), case["answer"], CASES)
                    for case in load_cases(name, cast(Split, split))
                ]
        for row in rows:
            if row.answer is not None:
                chat = templates[row.prompt].chat(row.fields)
                side = dataset.valid if row.held_back else dataset.train
                side.append(Example(row.prompt, chat, row.answer, row.source))
        return dataset


class _PromptsFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal["1"] = "1"
    prompts: dict[str, Wording] = Field(min_length=1)


class _Turn(BaseModel):
    content: str


class _Line(BaseModel):
    # Not "prompt", which means another kind of row to mlx-lm.
    prompt_name: str
    source: str = ""
    messages: tuple[_Turn, _Turn, _Turn]


class _LoraParameters(BaseModel):
    rank: int
    scale: float
    dropout: float


class _Config(BaseModel):
    model: str | None = None
    fine_tune_type: Literal["lora", "dora"] = "lora"
    num_layers: int
    lora_parameters: _LoraParameters


def claim_folder(folder: Path) -> None:
    """A folder that was written this way before may be written again. No other is overwritten."""
    is_ours = any((folder / name).exists() for name in (PROMPTS_FILE, RECIPE_FILE))
    if folder.is_dir() and any(folder.iterdir()) and not is_ours:
        raise WikiwrightError(f"{folder} holds other files. Name a new or empty folder.")
    private_folder(folder)


def write_dataset(folder: Path, dataset: Dataset) -> None:
    _write_prompts(folder, dataset.prompts)
    for name, examples in (("train", dataset.train), ("valid", dataset.valid)):
        lines = [
            {
                "messages": [*example.chat.messages(), _reply(example.answer)],
                "prompt_name": example.prompt,
                "source": example.source,
            }
            for example in examples
        ]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        write_private(folder / f"{name}.jsonl", text)


def read_dataset(folder: Path) -> Dataset:
    def examples(path: Path) -> list[Example]:
        lines = [
            _parsed(_Line, text, f"Line {number} of {path}")
            for number, text in enumerate(_read(path).splitlines(), start=1)
            if text.strip()
        ]
        return [
            Example(line.prompt_name, Chat(system, (), question), answer, line.source)
            for line in lines
            for system, question, answer in [[turn.content for turn in line.messages]]
        ]

    prompts = read_prompts(folder / PROMPTS_FILE)
    return Dataset(prompts, examples(folder / "train.jsonl"), examples(folder / "valid.jsonl"))


def write_adapter(folder: Path, files: AdapterFiles, prompts: Mapping[str, Wording]) -> None:
    if not (folder / RECIPE_FILE).exists():
        _write_prompts(folder, prompts)
    (folder / CONFIG_FILE).write_bytes(files.config)
    (folder / WEIGHTS_FILE).write_bytes(files.weights)


def read_adapter(folder: Path) -> tuple[AdapterFiles, str | None]:
    """The files, and the base model that they name. It needs no MLX, which a hub may lack."""
    path = folder / WEIGHTS_FILE
    files = AdapterFiles(_read(folder / CONFIG_FILE), _read(path))
    config = _parsed(_Config, files.config, str(folder / CONFIG_FILE))
    if len(files.weights) > _LARGEST_WEIGHTS_BYTES:
        raise WikiwrightError(f"{path} is over 1,000 MB, which is more than the ledger holds.")
    if not _is_whole_lora(files.weights):
        raise WikiwrightError(f"{path} is cut short, or holds no mlx-lm LoRA weights.")
    return files, config.model


def read_prompts(path: Path) -> dict[str, Wording]:
    try:
        # BaseLoader keeps "Yes" and "No" as text.
        body = yaml.load(_read(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise WikiwrightError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    prompts = _parsed(_PromptsFile, json.dumps(body).encode(), str(path)).prompts
    return {name: wording.spelled_out(name) for name, wording in prompts.items()}


def _write_prompts(folder: Path, prompts: Mapping[str, Wording]) -> None:
    plain = {name: own.model_dump(exclude_defaults=True) for name, own in prompts.items()}
    body = {"version": 1, "prompts": plain}
    write_private(folder / PROMPTS_FILE, yaml.safe_dump(body, sort_keys=False, allow_unicode=True))


def _reply(answer: str) -> dict[str, str]:
    return {"role": "assistant", "content": answer}


def _is_whole_lora(weights: bytes) -> bool:
    """A safetensors file is a header's length, the header as JSON, and then the tensors."""
    start = 8 + int.from_bytes(weights[:8], "little")
    try:
        header = json.loads(weights[8:start])
        ends = [header[name]["data_offsets"][1] for name in header if name != "__metadata__"]
        return start + max(ends) == len(weights) and any(n.endswith(".lora_a") for n in header)
    except (ValueError, LookupError, TypeError):
        return False


def _read(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise WikiwrightError(f"Can't read {path}: {error.strerror}.") from error
    return content if path.name == WEIGHTS_FILE else content.removeprefix(b"\xef\xbb\xbf")


def _parsed(shape: type[_Shape], text: bytes, where: str) -> _Shape:
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"])) or "the whole"
        raise WikiwrightError(f"{where} is not as expected ({key}: {fault['msg']}).") from None
