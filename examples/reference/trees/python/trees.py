from collections.abc import Iterator

from tree import Tree


def height(tree: Tree) -> int:
    if not tree.branches:
        return 0
    return 1 + max(height(branch) for branch in tree.branches)


def paths(tree: Tree) -> Iterator[list[int]]:
    if not tree.branches:
        yield [tree.label]
    for branch in tree.branches:
        for path in paths(branch):
            yield [tree.label, *path]


def show(tree: Tree, depth: int = 0) -> None:
    print("  " * depth + str(tree.label))
    for branch in tree.branches:
        show(branch, depth + 1)


def prune(tree: Tree, depth: int) -> Tree:
    if depth < 0:
        raise ValueError(f"no tree has a depth of {depth}")
    if depth == 0:
        return Tree(tree.label)
    return Tree(tree.label, [prune(branch, depth - 1) for branch in tree.branches])
