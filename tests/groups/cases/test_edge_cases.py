"""Objects, checkers and allowances in unusual combinations."""

import pytest

from grader.judge.compare import compare_values
from grader.model.assignment import EXACT
from grader.model.values import TypeKind, ValueType
from tests.support import shared_grader, verdicts

NODE_API = """
    Node(value: int)
    Node.links: set[Node]
    Node.value: int
    graph(n: int, reach: int) -> Node
    fill(nodes: list[Node]) -> None
    twice(node: Node) -> int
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

def twice(node):
    return node.value * 2
"""


@pytest.mark.parametrize("args", ["{n: 250, reach: 1}", "{n: 14, reach: 14}"])
def test_objects_that_hold_each_other_in_sets_are_compared(course, args):
    graphs = course.define(NODE_API, f"- {{call: graph, args: {args}, oracle: reference}}", reference=NODE)
    cut = NODE.replace("return nodes[0]", "node.links.clear(); return nodes[0]")
    with shared_grader(graphs) as grade:
        assert verdicts(grade(NODE)) == ["passed"]
        assert verdicts(grade(cut)) == ["wrong"]


def test_members_that_differ_only_further_on_are_told_apart(course):
    fork = NODE + (
        "def graph(n, reach):\n"
        "    top, one, other = Node(0), Node(1), Node(1)\n"
        "    top.links, one.links, other.links = {one, other}, {Node(2)}, {Node(3)}\n"
        "    return top\n"
    )
    graphs = course.define(NODE_API, "- {call: graph, args: {n: 0, reach: 0}, oracle: reference}", reference=fork)
    assert verdicts(graphs.grade(fork)) == ["passed"]
    assert verdicts(graphs.grade(fork.replace("Node(3)", "Node(2)"))) == ["wrong"]


def test_objects_that_a_call_puts_into_a_plain_argument_are_compared(course):
    filling = course.define(NODE_API, "- {call: fill, args: {nodes: []}, oracle: reference}", reference=NODE)
    assert verdicts(filling.grade(NODE)) == ["passed"]
    assert verdicts(filling.grade(NODE.replace("Node(1)", "Node(2)"))) == ["wrong"]


def test_a_checker_never_gets_an_argument_whose_attribute_has_the_wrong_type(course):
    steps = "[{call: Node, args: {value: 2}, as: node}, {call: twice, args: {node: !ref node}, check: doubled}]"
    checks = "def doubled(run): return None if run.returned - run.args['node'].value == 2 else 'no'"
    doubling = course.define(NODE_API, f"- steps: {steps}", checks=checks)
    assert verdicts(doubling.grade(NODE)) == ["passed"]
    result = doubling.grade(
        NODE.replace("self.value = value", "self.value = str(value)").replace("node.value *", "2 *")
    )
    assert verdicts(result) == ["wrong"]
    assert 'node.value is a str ("2")' in result.cases[0].message


def test_a_checker_never_gets_an_unreadable_value_for_an_object(course):
    checks = "def first(run): return None if run.returned.value == 0 else 'no'"
    graphs = course.define(NODE_API, "- {call: graph, args: {n: 1, reach: 1}, check: first}", checks=checks)
    assert verdicts(graphs.grade("def graph(n, reach): nodes = []; nodes.append(nodes); return nodes")) == ["wrong"]


def test_an_allowance_may_crash_on_an_attribute_of_the_wrong_type(course):
    checks = "def shifted(step):\n    run = step.run()\n    run.returned.value + 1\n    return run"
    allow = "allow: [{name: Shifted, cost: 1, using: shifted}]"
    graphs = course.define(NODE_API, "- {call: Node, args: {value: 1}, returns: {value: 1}}", allow, checks=checks)
    assert verdicts(graphs.grade(NODE.replace("self.value = value", "self.value = None"))) == ["wrong"]


@pytest.mark.parametrize("name", ["ValueError", "TypeError"])
def test_an_allowance_can_turn_a_result_into_an_exception(course, name):
    checks = f"""
        from dataclasses import replace

        def minus_one(step):
            run = step.run()
            return replace(run, raised="{name}", message="negative") if run.returned == -1 else run
        """
    case = f"- {{call: root, args: {{n: -4}}, raises: {name}, message: negative}}"
    allow = "allow: [{name: It returns -1, cost: 1, using: minus_one}]"
    roots = course.define("root(n: int) -> int", case, allow, checks=checks)
    assert roots.grade("def root(n): return -1").score == 9
    assert roots.grade("def root(n): return 2").score == 0


@pytest.mark.parametrize("expected", ["returns: 2", "raises: ValueError, message: other"])
def test_an_allowances_exception_that_the_step_does_not_expect_cures_nothing(course, expected):
    checks = "import dataclasses\ndef fail(step): return dataclasses.replace(step.run(), raised='ValueError')"
    allow = "allow: [{name: It returns -1, cost: 1, using: fail}]"
    roots = course.define("root(n: int) -> int", f"- {{call: root, args: {{n: 4}}, {expected}}}", allow, checks=checks)
    assert verdicts(roots.grade("def root(n): return -1")) == ["wrong"]


def test_an_int_too_large_for_a_float_may_be_on_either_side():
    assert compare_values(10**400, 10**400, ValueType(TypeKind.FLOAT), EXACT) is None
    assert compare_values(10**400, 1.0, ValueType(TypeKind.FLOAT), EXACT)
