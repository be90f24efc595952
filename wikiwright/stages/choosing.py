"""Which blocks of a reply a note has room for."""

from collections.abc import Callable, Iterable, Sequence

from wikiwright.stages.blocks import Block
from wikiwright.stages.particulars import PARTICULAR, particulars

# In words. Past the first, only what tells much for its length is added.
_SURE, _ROOM, _ROOM_FOR_CODE, _BESIDE_CODE = 65, 200, 110, 20
_LEAST_WORTH = 0.7
# The first thing with substance may be this much longer.
_STRETCH = 2
# What a word of these counts as. They are read at a glance.
_COSTS = {"table": 0.6, "code": 0.7}
_BY_LENGTH = 0.6
_DIRECT_ANSWER, _VERDICT = 0.8, 1.0
_FIRST_CHARACTERS, _MOST_FAVOURITES = 100, 3
_MOST_JUDGED = 4
# In words.
_TERSE = 5
_LABELS = ("heading", "name", "lead-in")


class Choice:
    """Takes the commands in order, then whatever tells most that is new for its length."""

    def __init__(
        self, reply: str, blocks: Sequence[Block], asked: str, has_substance: Callable[[str], bool]
    ) -> None:
        self._reply, self._blocks, self._has_substance = reply, blocks, has_substance
        self._terms = particulars(reply, blocks, asked)
        self._costs = {b: len(self._text(b).split()) * _COSTS.get(b.shape, 1) + 1 for b in blocks}
        self._at_the_ends = self._ends()
        may_be_terse = "?" in asked and len(blocks) > 1
        self._terse = {block for block in blocks if may_be_terse and self._is_terse(block)}
        self._judged: dict[Block, bool] = {}
        self.taken: set[Block] = set()
        self._open = set(blocks)
        self._take_code()
        self._take_the_rest()

    def in_full(self) -> set[Block]:
        """With all the rest, but for the greetings and hedges that were struck out."""
        whole = self.taken | self._open
        return set() if not self.taken and self._is_bare(whole) else whole

    def _take_code(self) -> None:
        for block in (block for block in self._blocks if block.shape == "code"):
            group = self._with_company([block])
            if self._cost(self.taken | group) <= _ROOM_FOR_CODE * (1 if self.taken else _STRETCH):
                self._take(group)
            elif self.taken:
                return

    def _take_the_rest(self) -> None:
        room = max(_ROOM, self._cost(self.taken) + _BESIDE_CODE)
        needed = {other for block in self._blocks for other in block.needs}
        seeds = [seed for block in self._blocks if (seed := _seed(block, block in needed))]
        while True:
            used, is_bare = self._cost(self.taken), self._is_bare(self.taken)
            left = room * (_STRETCH if is_bare else 1) - used
            groups = [g for g in map(self._with_company, seeds) if 0 < self._cost(g) <= left]
            if is_bare and self.taken:
                groups = [group for group in groups if not self._is_bare(group)]
            told = {term for block in self.taken for term in self._terms[block]}
            worths = [self._worth(group, told) for group in groups]
            if not groups or (not is_bare and max(worths) <= _LEAST_WORTH * (used > _SURE)):
                return
            self._take(groups[worths.index(max(worths))])

    def _take(self, group: set[Block]) -> None:
        """A greeting or a hedge is struck out instead, and the rest must win its place again."""
        unjudged = self._at_the_ends - self._terse - self._judged.keys()
        for block in sorted(group & unjudged, key=_start):
            may_ask = len(self._judged) < _MOST_JUDGED
            self._judged[block] = may_ask and self._has_substance(self._text(block))
            if not self._judged[block]:
                self._open.remove(block)
                return
        self.taken |= group
        self._open -= group

    def _with_company(self, seed: Iterable[Block]) -> set[Block]:
        group: set[Block] = set()
        new = set(seed)
        while new := (new & self._open) - group:
            group |= new
            new = {other for block in new for other in (*block.needs, *block.brings)}
        return group

    def _worth(self, group: set[Block], told: set[str]) -> float:
        terms: dict[str, float] = {}
        for block in group:
            for term, weight in self._terms[block].items():
                terms[term] = max(weight, terms.get(term, 0))
        worth = sum(weight for term, weight in terms.items() if term not in told)
        worth += sum(self._as_an_answer(block, told) for block in group & self._at_the_ends)
        return float(worth / self._cost(group) ** _BY_LENGTH)

    def _as_an_answer(self, block: Block, told: set[str]) -> float:
        """A reply opens with its yes or no, and closes by picking among what it has named."""
        if _start(block) < _FIRST_CHARACTERS:
            return _DIRECT_ANSWER
        again = sum(
            weight > PARTICULAR and term in told for term, weight in self._terms[block].items()
        )
        return _VERDICT if 0 < again <= _MOST_FAVOURITES else 0

    def _ends(self) -> set[Block]:
        """Where pleasantries stand: in the first line, the last, and all after the last list."""
        text = self._reply.rstrip()
        first_line = text.find("\n", len(text) - len(text.lstrip()))
        last_list = max((b.span[1] for b in self._blocks if not b.is_loose), default=len(text))
        closing = min(last_list, text.rfind("\n"))
        loose = (b for b in self._blocks if b.is_loose and b.shape == "sentence")
        return {block for block in loose if not first_line <= _start(block) < closing}

    def _is_terse(self, block: Block) -> bool:
        """Cut off from its reasons, an answer such as "Not really." passes for a pleasantry."""
        text, up_to_it = self._text(block), self._reply[: block.span[1]].lstrip()
        return "\n" not in up_to_it and len(text.split()) <= _TERSE and text.endswith(".")

    def _is_bare(self, blocks: Iterable[Block]) -> bool:
        return all(block.shape in _LABELS for block in blocks)

    def _cost(self, blocks: Iterable[Block]) -> float:
        return sum(self._costs[block] for block in blocks)

    def _text(self, block: Block) -> str:
        return self._reply[slice(*block.span)]


def _seed(block: Block, has_body: bool) -> list[Block]:
    """What may be taken for its own sake. A heading, a step's name or a lead-in may not."""
    if block.shape == "heading":
        return block.series if len(block.series) > 1 and block.series[0] is block else []
    if block.shape == "name" and has_body:
        is_list = any(b.shape == "name" and _start(b) > _start(block) for b in block.brings)
        return [block] if is_list else []
    return (
        [] if block.shape == "code" or (block.shape == "lead-in" and not block.brings) else [block]
    )


def _start(block: Block) -> int:
    return block.span[0]
