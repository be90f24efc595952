"""Whether one sentence says all that another does, so that it may stand for it."""

from wikiwright.stages.model import Model
from wikiwright.stages.spelling import stems

# In log-odds. A word that has gone may be the one that mattered, so that takes more certainty.
_PARAPHRASE_MARGIN = 1.0


def says(model: Model, text: str, claim: str) -> bool:
    margin = _PARAPHRASE_MARGIN if stems(claim) - stems(text) else 0
    return model.lean("support", source=text, claim=claim) >= margin
