from collections.abc import Iterator

from tree import Tree


def height(tree: Tree) -> int:
    raise NotImplementedError


def paths(tree: Tree) -> Iterator[list[int]]:
    raise NotImplementedError


def show(tree: Tree) -> None:
    raise NotImplementedError


def prune(tree: Tree, depth: int) -> Tree:
    raise NotImplementedError
