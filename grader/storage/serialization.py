"""Converting typed records to JSON data and back, with cattrs configured to coerce nothing.

Hosted bundles do not carry cattrs, so nothing that grades a single submission may import this module.
"""

import dataclasses
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar, get_args, get_origin

import cattrs
from cattrs import cols, gen
from cattrs.v import format_exception

T = TypeVar("T")
_StructureHook = Callable[[Any, Any], Any]
_SEQUENCES: tuple[object, ...] = (list, tuple)
_MAPPINGS: tuple[object, ...] = (dict, Mapping)
_OMIT_DEFAULTS = _FORBID_EXTRA_KEYS = True  # cattrs takes these only by position.
_FRACTION = re.compile(r"-?[0-9]{1,1000}(/[1-9][0-9]{0,999})?")  # `Fraction("1e999999999")` would hang.


def to_data(value: object) -> Any:
    """Return `value` in a form that `json.dumps` can write. Fields that have their default are left out."""
    return _converter.unstructure(value)


def from_data(kind: type[T], data: object) -> T:
    """Return the `kind` that `data` describes. Raise ValueError for a missing key, an unknown one or a wrong type."""
    try:
        return _converter.structure(data, kind)
    except cattrs.BaseValidationError as error:
        raise ValueError(cattrs.transform_error(error, format_exception=_describe_error)[0]) from None


def _describe_error(error: BaseException, kind: type | None) -> str:
    return str(error) if isinstance(error, ValueError) else format_exception(error, kind)


def _require(json_type: type[T], data: object) -> T:
    """Return `data`, or raise ValueError unless it has exactly this type."""
    if type(data) is not json_type:
        raise ValueError(f"{data!r:.40} is not a {json_type.__name__}")
    return data


def _structure_float(data: object, _: type) -> float:
    return data if type(data) is int else _require(float, data)


def _structure_fraction(data: object, _: type) -> Fraction:
    return _parse_fraction(_require(str, data))


@lru_cache(1024)  # A class's results repeat a few scores many times.
def _parse_fraction(text: str) -> Fraction:
    if not _FRACTION.fullmatch(text):
        raise ValueError(f"{text!r:.40} is not a whole number or a fraction")
    return Fraction(text)


def _sequence_hook(kind: Any) -> _StructureHook:
    """Return the hook that reads a list or tuple type from a JSON array. cattrs would also split a string."""
    container, item_types = get_origin(kind), get_args(kind)
    if container is tuple and item_types[-1] is not Ellipsis:
        return lambda data, _: tuple(
            _converter.structure(item, item_type)
            for item, item_type in zip(_require(list, data), item_types, strict=True)
        )
    structure = cols.list_structure_factory(kind, _converter)
    return lambda data, _: container(structure(_require(list, data), kind))


def _mapping_hook(kind: Any) -> _StructureHook:
    """Return the hook that reads a mapping type from a JSON object."""
    structure: _StructureHook = gen.make_mapping_structure_fn(kind, _converter)
    return lambda data, _: structure(_require(dict, data), kind)


def _record_hook(kind: Any) -> _StructureHook:
    """Return the hook that reads a dataclass or a named tuple from a JSON object with no missing or unknown key."""
    structure: _StructureHook
    if cols.is_namedtuple(kind):
        structure = cols.namedtuple_dict_structure_factory(kind, _converter, "from_converter", _FORBID_EXTRA_KEYS)
    else:
        structure = gen.make_dict_structure_fn(kind, _converter)
    required = _required_fields(kind)

    def structure_record(data: object, _: type) -> object:
        fields = _require(dict, data)
        record = structure(fields, kind)
        if missing := required - fields.keys():
            raise ValueError(f"the key `{min(missing)}` is missing")
        return record

    return structure_record


def _dataclass_writer(kind: Any) -> Callable[[Any], Any]:
    """Return the hook that writes a dataclass, leaving out only the fields that need not be in the file."""
    overrides: dict[str, Any] = dict.fromkeys(_required_fields(kind), gen.override(omit_if_default=False))
    return gen.make_dict_unstructure_fn(kind, _converter, _cattrs_omit_if_default=True, **overrides)


def _required_fields(kind: Any) -> set[str]:
    """Return a dataclass's fields without a constant default. A missing `marks` is damage, not an empty dict."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return {field.name for field in fields if field.default is dataclasses.MISSING}


_converter = cattrs.Converter(forbid_extra_keys=True, unstruct_collection_overrides={tuple: list})
for _scalar in (str, int, bool):
    _converter.register_structure_hook(_scalar, lambda data, kind: _require(kind, data))
_converter.register_structure_hook(StrEnum, lambda data, kind: kind(data))  # It would count as a str.
_converter.register_structure_hook(float, _structure_float)
_converter.register_structure_hook(Fraction, _structure_fraction)
_converter.register_structure_hook(datetime, lambda data, _: datetime.fromisoformat(_require(str, data)))
_converter.register_structure_hook_factory(lambda kind: get_origin(kind) in _SEQUENCES, _sequence_hook)
_converter.register_structure_hook_factory(lambda kind: get_origin(kind) in _MAPPINGS, _mapping_hook)
_converter.register_structure_hook_factory(cols.is_namedtuple, _record_hook)
_converter.register_structure_hook_factory(dataclasses.is_dataclass, _record_hook)

_converter.register_unstructure_hook(Fraction, str)
_converter.register_unstructure_hook(datetime, datetime.isoformat)
_converter.register_unstructure_hook_factory(
    cols.is_namedtuple, lambda kind: cols.namedtuple_dict_unstructure_factory(kind, _converter, _OMIT_DEFAULTS)
)
_converter.register_unstructure_hook_factory(dataclasses.is_dataclass, _dataclass_writer)
