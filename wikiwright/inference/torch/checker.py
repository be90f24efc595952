"""A small entailment encoder with a LoRA adapter, which gives a second opinion on `verify`."""

import time
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from wikiwright.errors import ModelLoadError
from wikiwright.inference.download import fetch_weights
from wikiwright.inference.engine import Classified, Usage
from wikiwright.inference.prompting.calibration import log_odds
from wikiwright.inference.prompting.shipped_adapters import checker_adapter, checker_recipe
from wikiwright.inference.torch import int8
from wikiwright.inference.torch.adapters import AdapterSwitch

_LONGEST_TOKENS = 320
# In the reader's `verify` question, the claim stands between these.
_CLAIM_OPENS, _CLAIM_CLOSES = "\nSo: ", " True?"


class Encoder:
    """The base model, asked the reader's `verify` questions."""

    def __init__(self, name: str) -> None:
        fetch_weights(name)
        self._tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            name, dtype=torch.float32
        ).eval()

    def tokens(self, questions: Sequence[str]) -> Any:
        pairs = [evidence_and_claim(question) for question in questions]
        return self._tokenizer(
            pairs, padding=True, truncation=True, max_length=_LONGEST_TOKENS, return_tensors="pt"
        )

    def log_odds(self, tokens: Any) -> torch.Tensor:
        """Of entailment, against the other labels."""
        logits: torch.Tensor = self.model(**tokens.to(self.model.device)).logits
        is_yes = torch.arange(logits.shape[1]) == self.model.config.label2id["entailment"]
        return logits[:, is_yes][:, 0] - logits[:, ~is_yes].logsumexp(1)


class Checker:
    def __init__(self, eight_bit: bool) -> None:
        name = checker_recipe().model
        try:
            self._encoder = Encoder(name)
        except OSError as error:
            raise ModelLoadError(
                f"The checker {name} won't load ({type(error).__name__}). Its first use needs the "
                "network and 600 MB of disk. WIKIWRIGHT_READER_ADAPTER=false does without it, "
                "but this model then writes a much worse wiki."
            ) from error
        model = self._encoder.model
        if torch.cuda.is_available():
            model.to("cuda")
        elif eight_bit and int8.supported():
            int8.quantize(model.base_model)
        AdapterSwitch(model).use(checker_adapter())

    def reconsider(
        self, questions: Sequence[str], answers: Sequence[Classified]
    ) -> list[Classified]:
        """Adds its own log-odds of yes to the model's. The two err on different statements."""
        started = time.perf_counter()
        with torch.inference_mode():
            own = self._encoder.log_odds(self._encoder.tokens(questions)).cpu()
        given = torch.tensor([log_odds(answer.probabilities[0]) for answer in answers])
        shares = (given + checker_recipe().weight * own).double().sigmoid().tolist()
        spent = Usage(seconds=(time.perf_counter() - started) / len(questions))
        return [
            Classified((yes, 1 - yes), answer.usage + spent, answer.coverage)
            for yes, answer in zip(shares, answers, strict=True)
        ]


def evidence_and_claim(question: str) -> tuple[str, str]:
    evidence, _, claim = question.removesuffix(_CLAIM_CLOSES).rpartition(_CLAIM_OPENS)
    return evidence, claim
