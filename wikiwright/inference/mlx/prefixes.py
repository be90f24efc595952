"""The keys and values of prompts that an MLX model has read, kept within a memory limit."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import mlx.core as mx

from wikiwright.inference.decoding.tokens import shared_length

# Questions rarely come back, so they get only this much of the limit.
_QUESTION_SHARE = 0.25

# Where a stretch hangs: below an adapter's checksum or another stretch, after how many of that
# stretch's tokens, and by which first token.
_Place = tuple["Stretch | str", int, int]


@dataclass(eq=False)
class Stretch:
    tokens: Sequence[int]
    # Shaped (keys and values of each layer, heads, tokens, head size).
    state: mx.array
    fixed: bool
    place: _Place


class PrefixStore:
    """A tree of stretches, in which text that several prompts begin with is stored once."""

    def __init__(self, limit_bytes: int) -> None:
        self._limit_bytes = limit_bytes
        self._question_bytes = _QUESTION_SHARE * limit_bytes
        # Least recently used first. A stretch always comes before the one that it hangs below.
        self._stretches: OrderedDict[_Place, Stretch] = OrderedDict()

    @property
    def nbytes(self) -> int:
        return _size(self._stretches.values())

    def find(self, adapter: str, tokens: Sequence[int]) -> list[tuple[Stretch, int]]:
        """The stretches that `tokens` begin with, and how many tokens of each they use."""
        path: list[tuple[Stretch, int]] = []
        done = 0
        while done < len(tokens):
            stretch = self._stretches.get(_place(adapter, path, tokens[done]))
            if stretch is None:
                break
            path.append((stretch, shared_length(stretch.tokens, tokens[done:])))
            done += path[-1][1]
        return path

    def keep(
        self,
        adapter: str,
        tokens: Sequence[int],
        fixed: int,
        state_of: Callable[[int, int], mx.array],
    ) -> None:
        """Adds what it lacks of a prompt whose first `fixed` tokens are its fixed part."""
        path = self.find(adapter, tokens)
        start = sum(used for _, used in path)
        for end in (fixed, len(tokens)):
            if end > start:
                place = _place(adapter, path, tokens[start])
                state = state_of(start, end)
                if state.nbytes > (self._limit_bytes if end == fixed else self._question_bytes):
                    break  # it would push out everything else, and then itself
                mx.eval(state)  # until then it would hold on to its whole batch
                self._stretches[place] = Stretch(tokens[start:end], state, end == fixed, place)
                path.append((self._stretches[place], end - start))
                start = end
        for stretch, _ in reversed(path):
            self._stretches.move_to_end(stretch.place)
        while (questions := self._questions()) and _size(questions) > self._question_bytes:
            self._drop(questions[0])
        while self.nbytes > self._limit_bytes:
            self._drop(next(iter(self._stretches.values())))

    def _questions(self) -> list[Stretch]:
        return [stretch for stretch in self._stretches.values() if not stretch.fixed]

    def _drop(self, top: Stretch) -> None:
        gone = {top}
        for stretch in reversed(list(self._stretches.values())):
            if stretch is top or stretch.place[0] in gone:
                gone.add(stretch)
                del self._stretches[stretch.place]


def _size(stretches: Iterable[Stretch]) -> int:
    return sum(stretch.state.nbytes for stretch in stretches)


def _place(adapter: str, path: list[tuple[Stretch, int]], token: int) -> _Place:
    return (*path[-1], token) if path else (adapter, 0, token)
