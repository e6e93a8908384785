"""Each docstring with examples is one case. The code here is never run, and students do not get it."""

from collections.abc import Iterator

from tree import Tree


def height(tree: Tree) -> int:
    """The number of steps from the root to the deepest leaf.

    >>> height(Tree(1))
    0
    >>> height(Tree(1, [Tree(2), Tree(3, [Tree(4)])]))
    2
    """
    return max((1 + height(branch) for branch in tree.branches), default=0)


def paths(tree: Tree) -> Iterator[list[int]]:
    """The labels from the root to each leaf.

    >>> list(paths(Tree(1)))
    [[1]]
    >>> found = paths(Tree(1, [Tree(2), Tree(3, [Tree(4)])]))
    >>> next(found)
    [1, 2]
    >>> list(found)
    [[1, 3, 4]]
    """
    if not tree.branches:
        yield [tree.label]
    for branch in tree.branches:
        yield from ([tree.label, *path] for path in paths(branch))
