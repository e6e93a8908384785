"""Seeded properties of the value codec and the YAML decoder."""

import json
from contextlib import suppress

import yaml
from hypothesis import given
from hypothesis import strategies as st

from grader.judge.compare import compare_values
from grader.languages.python.harness import values as harness
from grader.model import wire
from grader.model.assignment import EXACT
from grader.model.values import ANY, TypeKind, ValueType, find_type_mismatch, sorted_members
from grader.parsing import nodes, values

WORDS = st.sampled_from(["no", "on", "null", "1", "~", "true", "1e3", " a ", "", "<<"])
SCALARS = {
    TypeKind.BOOL: st.booleans(),
    TypeKind.INT: st.integers() | st.integers(2**62, 2**200),
    TypeKind.FLOAT: st.floats(allow_nan=False),
    TypeKind.STR: st.text() | WORDS,
}
simple = st.sampled_from([ValueType(kind) for kind in SCALARS])
keys = simple | st.tuples(simple, simple).map(lambda items: ValueType(TypeKind.TUPLE, items))
types = st.recursive(
    keys | keys.map(lambda key: ValueType(TypeKind.SET, (key,))),
    lambda inner: (
        inner.map(lambda item: ValueType(TypeKind.LIST, (item,)))
        | inner.map(lambda item: ValueType(TypeKind.OPTIONAL, (item,)))
        | st.tuples(simple, inner).map(lambda items: ValueType(TypeKind.DICT, items))
    ),
    max_leaves=4,
)


def values_of(declared):
    items = [values_of(item) for item in declared.items]
    match declared.kind:
        case TypeKind.LIST:
            return st.lists(*items, max_size=4)
        case TypeKind.SET:
            return st.sets(*items, max_size=4)
        case TypeKind.TUPLE:
            return st.tuples(*items)
        case TypeKind.DICT:
            return st.dictionaries(*items, max_size=4)
        case TypeKind.OPTIONAL:
            return st.none() | items[0]
    return SCALARS[declared.kind]


typed = types.flatmap(lambda declared: st.tuples(st.just(declared), values_of(declared)))


def as_yaml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"? {as_yaml(key)} : {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | set):
        return "[" + ", ".join(map(as_yaml, sorted_members(value) if isinstance(value, set) else value)) + "]"
    style = '"' if isinstance(value, str) else None
    return yaml.safe_dump(value, default_style=style, width=10**9).removesuffix("...\n").strip()


def read(text, declared):
    return values.parse_value(nodes.compose(f"[{text}]", "test.yaml", nodes.Problems()).items()[0], declared)


@given(typed)
def test_a_value_comes_back_from_the_harness_as_it_went(pair):
    declared, value = pair
    there = harness.decode(json.loads(json.dumps(wire.encode(value))), harness.Handles())
    back = wire.decode(json.loads(harness.encode(there, harness.Handles())))
    assert back == value and not find_type_mismatch(back, declared) and not compare_values(value, back, ANY, EXACT)


@given(typed)
def test_yaml_is_read_by_the_declared_type(pair):
    declared, value = pair
    decoded = read(as_yaml(value), declared)
    assert decoded == value and not compare_values(value, decoded, ANY, EXACT)


TAGS = st.sampled_from(["set", "dict", "tuple", "int", "float", "foreign", "ref"])


@given(
    st.recursive(st.none() | st.integers() | st.text(), lambda x: st.lists(x) | st.dictionaries(TAGS, x, max_size=1))
)
def test_a_forged_reply_is_plain_data_or_an_error(data):
    with suppress(ValueError):
        assert json.dumps(wire.encode(wire.decode(data)))


@given(st.text("[]{}:,-&*!?|>'\" \n\tab1#<"), types)
def test_any_text_is_a_value_of_the_type_or_a_slip(text, declared):
    with suppress(nodes.YamlError):
        if root := nodes.compose(text, "test.yaml", nodes.Problems()):
            assert not find_type_mismatch(values.parse_value(root, declared), declared)
