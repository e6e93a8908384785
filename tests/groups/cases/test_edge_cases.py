"""Objects, checkers and allowances in unusual combinations."""

import pytest

from grader.judge.compare import compare_values
from grader.model.assignment import EXACT
from grader.model.values import TypeKind, ValueType
from tests.support import verdicts

NODE_API = """
    Node(value: int)
    Node.links: set[Node]
    Node.value: int
    graph(n: int, reach: int) -> Node
    fill(nodes: list[Node]) -> None
    twice(node: Node) -> int
    fork() -> Node
    """
NODE = """
class Node:
    def __init__(self, value):
        self.value = value
        self.links = set()

def graph(n, reach):
    nodes = [Node(value) for value in range(n)]
    for index, node in enumerate(nodes):
        node.links.update(nodes[max(0, index - reach) : index + reach + 1])
    return nodes[0]

def fill(nodes):
    nodes.append(Node(1))

def fork():
    top, one, other = Node(0), Node(1), Node(1)
    top.links, one.links, other.links = {one, other}, {Node(2)}, {Node(3)}
    return top

def twice(node):
    return node.value * 2
"""
NODE_CASES = """
    - {name: Long graph, call: graph, args: {n: 250, reach: 1}, oracle: reference}
    - {name: Dense graph, call: graph, args: {n: 14, reach: 14}, oracle: reference}
    - {name: Fork, call: fork, oracle: reference}
    - {name: Fill, call: fill, args: {nodes: []}, oracle: reference}
    - name: Twice
      steps: [{call: Node, args: {value: 2}, as: node}, {call: twice, args: {node: !ref node}, check: doubled}]
    - {name: First, call: graph, args: {n: 1, reach: 1}, check: first}
    """
CHECKS = """
    from dataclasses import replace

    def doubled(run): return None if run.returned - run.args['node'].value == 2 else 'no'
    def first(run): return None if run.returned.value == 0 else 'no'

    def adapt(step):
        run = step.run()
        if step.name == "Node":
            run.returned.value + 1
        return replace(run, raised=step.args["error"], message="negative") if run.returned == -1 else run
    """
ROOT_CASES = """
    - {name: Node, call: Node, args: {value: 1}, returns: {value: 1}}
    - {name: ValueError, call: root, args: {error: ValueError}, raises: ValueError, message: negative}
    - {name: TypeError, call: root, args: {error: TypeError}, raises: TypeError, message: negative}
    - {name: A result, call: root, args: {error: ValueError}, returns: 2}
    - {name: Another message, call: root, args: {error: ValueError}, raises: ValueError, message: other}
    """


@pytest.fixture(scope="module")
def nodes(define_once):
    return define_once(NODE_API, NODE_CASES, reference=NODE, checks=CHECKS)


@pytest.fixture(scope="module")
def roots(define_once):
    allow = "allow: [{name: It returns -1, cost: 1, using: adapt}]"
    return define_once(NODE_API + "root(error: str) -> int", ROOT_CASES, allow, checks=CHECKS)


@pytest.mark.parametrize("name", ["Long graph", "Dense graph"])
def test_objects_that_hold_each_other_in_sets_are_compared(nodes, name):
    assert verdicts(nodes(NODE, name)) == ["passed"]
    assert verdicts(nodes(NODE.replace("return nodes[0]", "node.links.clear(); return nodes[0]"), name)) == ["wrong"]


def test_members_that_differ_only_further_on_are_told_apart(nodes):
    assert verdicts(nodes(NODE, "Fork")) == ["passed"]
    assert verdicts(nodes(NODE.replace("Node(3)", "Node(2)"), "Fork")) == ["wrong"]


def test_objects_that_a_call_puts_into_a_plain_argument_are_compared(nodes):
    assert verdicts(nodes(NODE, "Fill")) == ["passed"]
    assert verdicts(nodes(NODE.replace("Node(1)", "Node(2)"), "Fill")) == ["wrong"]


def test_a_checker_never_gets_an_argument_whose_attribute_has_the_wrong_type(nodes):
    assert verdicts(nodes(NODE, "Twice")) == ["passed"]
    result = nodes(
        NODE.replace("self.value = value", "self.value = str(value)").replace("node.value *", "2 *"), "Twice"
    )
    assert verdicts(result) == ["wrong"]
    assert 'node.value is a str ("2")' in result.cases[0].message


def test_a_checker_never_gets_an_unreadable_value_for_an_object(nodes):
    assert verdicts(nodes("def graph(n, reach): nodes = []; nodes.append(nodes); return nodes", "First")) == ["wrong"]


def test_an_allowance_may_crash_on_an_attribute_of_the_wrong_type(roots):
    assert verdicts(roots(NODE.replace("self.value = value", "self.value = None"), "Node")) == ["wrong"]


@pytest.mark.parametrize("name", ["ValueError", "TypeError"])
def test_an_allowance_can_turn_a_result_into_an_exception(roots, name):
    assert roots("def root(error): return -1", name).score == 1
    assert roots("def root(error): return 2", name).score == 0


def test_an_allowances_exception_that_the_step_does_not_expect_cures_nothing(roots):
    assert verdicts(roots("def root(error): return -1", "A result", "Another message")) == ["wrong", "wrong"]


def test_an_int_too_large_for_a_float_may_be_on_either_side():
    assert compare_values(10**400, 10**400, ValueType(TypeKind.FLOAT), EXACT) is None
    assert compare_values(10**400, 1.0, ValueType(TypeKind.FLOAT), EXACT)
