import pytest


def test_calls(student):
    assert student.total([1, 2]) == 3
    assert student.total(prices=[]) == 0
    assert student.pair([1, 4], 5) == (4, 1)
    assert student.first("a b") == "a"


def test_arguments_are_copied(student):
    prices = [2, 1]
    student.tidy(prices)
    assert prices == [2, 1]


def test_exceptions(student):
    with pytest.raises(ValueError, match="negative"):
        student.total([-1])
    with pytest.raises(TypeError):
        student.total("words")
    with pytest.raises(AttributeError):
        student.undeclared()


def test_objects(student):
    basket = student.Basket()
    basket.add(4)
    assert basket.prices() == [4]
