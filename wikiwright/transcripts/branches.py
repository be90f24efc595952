"""Finding the active branch of a conversation that is a tree."""

from collections.abc import Mapping
from datetime import datetime

from wikiwright.transcripts.fields import Record, as_id, as_list


def mapping_parents(nodes: Mapping[str, Record]) -> dict[str, str]:
    """Each node's parent, whether it names that or is listed among its children."""
    parents = {key: as_id(node.get("parent")) for key, node in nodes.items()}
    for key, node in nodes.items():
        for child in map(as_id, as_list(node.get("children"))):
            if child in nodes and not parents[child]:
                parents[child] = key
    return parents


def active_branch(
    parents: Mapping[str, str], leaf: str, times: Mapping[str, datetime | None]
) -> list[str]:
    """The path to `leaf`, or to the newest leaf if that is unknown."""
    if leaf not in parents:
        leaf = _newest_leaf(parents, {key: at.timestamp() for key, at in times.items() if at})
    return path_to(leaf, parents)


def path_to(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The ids from the root to `leaf`. A missing parent or a cycle ends the walk."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def _newest_leaf(parents: Mapping[str, str], times: Mapping[str, float]) -> str:
    """The childless node with the latest time; among equals, the last in the file."""
    with_children = set(parents.values())
    leaves = [node for node in parents if node not in with_children] or list(parents)
    return max(reversed(leaves), key=lambda node: times.get(node, 0), default="")


def deepest_leaf(parents: Mapping[str, str]) -> str:
    depths: dict[str, int] = {}
    for node in parents:
        unmeasured: dict[str, None] = {}
        while node in parents and node not in depths and node not in unmeasured:
            unmeasured[node] = None
            node = parents[node]
        for depth, below in enumerate(reversed(unmeasured), depths.get(node, 0) + 1):
            depths[below] = depth
    return max(reversed(depths), key=depths.__getitem__, default="")


def log_path(parents: Mapping[str, str | None], leaf: str | None = None) -> list[str]:
    """The branch of an append-only log that ends at `leaf`, by default the last entry.

    A parent of None marks a root. Where a parent is unknown or would close a cycle, the walk goes
    on at the entry before, so a lost line doesn't lose everything earlier.
    """
    order = list(parents)
    if not any(parent in parents for parent in parents.values()):
        return order
    before = dict(zip(order[1:], order, strict=False))
    path: dict[str, None] = {}
    node = leaf or order[-1]
    while node in parents and node not in path:
        path[node] = None
        parent = parents[node]
        if parent is None:
            break
        node = parent if parent in parents and parent not in path else before.get(node, "")
    return list(reversed(path))
