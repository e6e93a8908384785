"""How the types of `api` and a project's folders look in Java. None of it needs a JDK."""

import pytest

from grader.languages.java import resources, types
from grader.model.api import Attribute
from grader.model.submission import Submission
from grader.model.values import TypeKind, ValueType

INT, STR = ValueType(TypeKind.INT), ValueType(TypeKind.STR)
PAIR = ValueType(TypeKind.TUPLE, (INT, STR))


@pytest.mark.parametrize(
    ("declared", "java"),
    [
        (INT, "int"),
        (STR, "String"),
        (ValueType(TypeKind.OPTIONAL, (INT,)), "Integer"),
        (ValueType(TypeKind.DICT, (STR, ValueType(TypeKind.LIST, (INT,)))), "Map<String, List<Integer>>"),
        (PAIR, "List<Object>"),
    ],
)
def test_a_suggested_field_has_the_java_type(declared, java):
    assert types.field_declaration(Attribute("Box.item", declared), is_static=False) == f"public {java} item"


def test_a_list_becomes_a_tuple_only_where_one_is_declared():
    assert types.with_tuples([[1, "a"]], ValueType(TypeKind.LIST, (PAIR,))) == [(1, "a")]


def test_a_module_stands_for_a_class_in_camel_case():
    assert types.module_class("shop.price_list") == "shop.PriceList"


def test_a_resource_beside_the_sources_wins_over_one_in_a_resource_folder():
    files = {"x/src/p/Main.java": b"", "x/src/a.txt": b"near", "x/res/a.txt": b"far", "x/res/b.txt": b"only"}
    found = resources.class_path_files(Submission("", files), "x/src/p/Main.java", "p")
    assert found == {"p/Main.java": b"", "a.txt": b"near", "b.txt": b"only"}
