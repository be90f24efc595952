"""A worker's adapters: fetched from the ledger by checksum, tried once, then used by prompt."""

import logging
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from wikiwright.errors import EngineUnavailableError, WikiwrightError
from wikiwright.home import private_folder
from wikiwright.inference.engine import Adapter, Chat, Classify, Engine, Generate
from wikiwright.inference.prompting.adapter_prompts import asked_by_stages
from wikiwright.inference.prompting.prompts import YES_NO, Prompt, load_prompt, prompt_names
from wikiwright.inference.prompting.recipes import ANSWERING
from wikiwright.inference.prompting.shipped_adapters import (
    checked_reader,
    checker_adapter,
    checker_recipe,
    reader_adapter,
    reader_recipe,
)
from wikiwright.inference.weights.identity import weights_of
from wikiwright.ledger.database import Connection, Pool
from wikiwright.ledger.knowledge import adapters
from wikiwright.ledger.knowledge.adapters import AdapterFiles, StoredAdapter, Use, checksum_of
from wikiwright.stages.state import NOTHING

log = logging.getLogger(__name__)

CONFIG_FILE = "adapter_config.json"
WEIGHTS_FILE = "adapters.safetensors"


@dataclass(frozen=True)
class Voice:
    """Who answers a prompt, and how it is worded for them."""

    template: Prompt
    adapter: Adapter | None = None
    # The segmenter's word for the user.
    user: str = ""
    end_penalty: float = 0.0
    empty_answer: str = NOTHING
    # What its log-odds are multiplied by.
    weight: float = 1.0

    @property
    def checksum(self) -> str:
        return self.adapter.checksum if self.adapter else ""

    def generation(self, chat: Chat, draft: str = "", temperature: float = 0.0) -> Generate:
        limits = self.template.max_tokens, self.template.stop
        asked = Generate(chat, *limits, draft, temperature, self.adapter)
        if not self.end_penalty:
            return asked
        return replace(asked, end_penalty=self.end_penalty, empty_answer=self.empty_answer)


def shipped_voices(engine: Engine) -> dict[str, Voice]:
    """The checker's prompts, and the others' if these are the weights that they were trained on."""
    is_measured = weights_of(engine) == reader_recipe().model
    if not getattr(engine, "serves_adapters" if is_measured else "has_checker", False):
        return {}
    names = ANSWERING if is_measured else ()
    shipped = [(reader_recipe(name), reader_adapter(name)) for name in names]
    voices: dict[str, Voice] = {}
    for recipe, adapter in (*shipped, (checker_recipe(), checker_adapter())):
        voices |= {
            name: Voice(
                recipe.template(name),
                adapter,
                end_penalty=recipe.end_penalties.get(name, 0),
                empty_answer=recipe.empty_answers.get(name, NOTHING),
            )
            for name in recipe.questions
        }
    if names:
        voices["verify"] = Voice(reader_recipe().template("verify"), checked_reader())
    else:
        # The stages' bars are set for the sum of two judges.
        voices["verify"] = replace(voices["verify"], weight=2)
    return voices


def usual_voices(engine: Engine, shipped: bool = True) -> dict[str, Voice]:
    """Who answers each prompt, until the owner puts an adapter of their own to use."""
    plain = {name: Voice(load_prompt(name)) for name in prompt_names()}
    return plain | shipped_voices(engine) if shipped else plain


def cached_folder(home: Path, checksum: str) -> Path:
    return home / "adapters" / checksum


def check_base(stored: StoredAdapter, weights: str | None, engine: Engine) -> None:
    if weights not in (None, weights_of(engine)):
        raise WikiwrightError(
            f"{stored.name} was made for other weights ({weights}) than {engine.name} has here "
            f"({weights_of(engine)})."
        )


def _probe(engine: Engine, adapter: Adapter | None) -> None:
    engine.classify([Classify(Chat("Answer.", (), "Ready?"), YES_NO, adapter)])


class AdapterShelf:
    def __init__(self, pool: Pool, engine: Engine, home: Path, shipped: bool = True) -> None:
        self._shipped = shipped_voices(engine) if shipped else {}
        if voice := self._shipped.get("verify"):
            # So that a checker that can't be downloaded stops the worker, and fails no job.
            _probe(engine, voice.adapter)
        self._pool = pool
        self._engine = engine
        self._home = home
        self._loading = threading.Lock()
        # Both by checksum.
        self._voices: dict[str, dict[str, Voice]] = {}
        self._refusals: dict[str, str] = {}

    def in_use(self) -> dict[str, Voice]:
        """By prompt. The owner's adapters outrank the shipped one. The base model has the rest."""
        if not getattr(self._engine, "serves_adapters", False):
            return {}
        with self._pool.connection() as conn:
            uses = self._uses(conn)
        own = {use.prompt: self._tried(use).get(use.prompt) for use in uses}
        if refusal := self._refusal(uses):
            # The job goes to another worker, and `check` takes this one out of the fleet.
            raise EngineUnavailableError(refusal)
        return self._shipped | {prompt: voice for prompt, voice in own.items() if voice}

    def check(self, conn: Connection) -> None:
        """Raises if an adapter that is in use has proved not to load here."""
        if self._refusals and (refusal := self._refusal(self._uses(conn))):
            raise WikiwrightError(f"This worker is refused. {refusal}")

    def _uses(self, conn: Connection) -> list[Use]:
        name, weights = self._engine.name, weights_of(self._engine)
        return [u for u in adapters.read_uses(conn) if u.model == name or u.weights == weights]

    def _refusal(self, uses: list[Use]) -> str | None:
        return next(filter(None, (self._refusals.get(use.checksum) for use in uses)), None)

    def load(self, stored: StoredAdapter) -> dict[str, Voice]:
        """Raises if the engine can't answer with this adapter."""
        adapter = Adapter(stored.checksum, self._fetch(stored))
        _probe(self._engine, adapter)
        return {
            name: Voice(wording.template(name), adapter, wording.user)
            for name, wording in asked_by_stages(stored.prompts).items()
        }

    def _tried(self, use: Use) -> dict[str, Voice]:
        if use.checksum not in self._voices:
            with self._loading:
                if use.checksum not in self._voices:
                    self._try(use)
        return self._voices.get(use.checksum, {})

    def _try(self, use: Use) -> None:
        with self._pool.connection() as conn:
            found = [one for one in adapters.list_adapters(conn) if one.checksum == use.checksum]
        for stored in found:
            try:
                check_base(stored, use.weights, self._engine)
                self._voices[use.checksum] = self.load(stored)
                log.info("Serving the adapter %s (%s).", stored.name, use.checksum[:12])
            except EngineUnavailableError:
                raise
            except (WikiwrightError, OSError) as error:
                self._refusals[use.checksum] = (
                    f"It can't serve the adapter {stored.name}. {error} "
                    f"`wikiwright adapter stop {stored.name}` lets every worker do without it."
                )
                self._voices[use.checksum] = {}

    def _fetch(self, stored: StoredAdapter) -> Path:
        def is_intact(files: AdapterFiles) -> bool:
            return checksum_of(stored.base_model, stored.prompts, files) == stored.checksum

        folder = cached_folder(self._home, stored.checksum)
        config, weights = folder / CONFIG_FILE, folder / WEIGHTS_FILE
        private_folder(folder.parent)
        # Workers may share a home.
        with FileLock(folder.parent / "lock"):
            if weights.exists() and config.exists():
                if is_intact(AdapterFiles(config.read_bytes(), weights.read_bytes())):
                    return folder
                log.warning("The copy of the adapter %s is damaged; fetching it.", stored.name)
            with self._pool.connection() as conn:
                files = adapters.read_files(conn, stored.checksum)
            if not files or not is_intact(files):
                raise WikiwrightError(
                    f"The ledger's files for {stored.name} don't match their checksum. "
                    "Remove the adapter and add it again."
                )
            private_folder(folder)
            config.write_bytes(files.config)
            weights.write_bytes(files.weights)
        return folder
