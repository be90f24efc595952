"""Whether one sentence says all that another does, so that it may stand for it."""

from wikiwright.stages.model import Model
from wikiwright.stages.spelling import stems, vocabulary

# In log-odds. A word that has gone may be the one that mattered, so that takes more certainty.
_PARAPHRASE_MARGIN = 1.0


def says(model: Model, text: str, claim: str) -> bool:
    """Where a word has gone, the check on evidence must agree too."""
    margin = _PARAPHRASE_MARGIN if stems(claim) - stems(text) else 0
    if model.lean("support", source=text, claim=claim) < margin:
        return False
    is_reworded = not vocabulary(claim) <= vocabulary(text)
    return not is_reworded or model.lean("verify", context="", message=text, claim=claim) > 0
