"""A recorded screen: what is on it, and its picture. All of it comes from a student's code."""

import math
import re
from collections import Counter
from typing import Any
from xml.etree import ElementTree

Screen = dict[str, Any]
_ANCHORS = {"w": "start", "e": "end"}


def numbers(screen: Screen) -> Counter[int]:
    """The digits that stand by themselves, or in a row of digits."""
    texts = [options.get("text", "") for shape, _, options in screen["items"] if shape == "text"]
    rows = [line for text in texts for line in text.split("\n") if not re.search(r"[A-Za-z:]", line)]
    return Counter(int(digit) for row in rows for digit in re.findall(r"[1-9]", row))


def position_of(screen: Screen, number: int) -> list[tuple[float, float]]:
    return [
        (at[0], at[1])
        for shape, at, options in screen["items"]
        if shape == "text" and options.get("text", "").strip() == str(number)
    ]


def styles(screen: Screen) -> set[tuple[str, ...]]:
    """How things look, wherever they are and whichever numbers they show."""
    return {
        (
            shape,
            *(
                f"{key}={re.sub(r'[0-9_. ]', '', value) if key == 'text' else value}"
                for key, value in sorted(options.items())
                if not key.startswith("tag")
            ),
        )
        for shape, _, options in screen["items"]
        if shape != "text" or options.get("text", "").strip()
    }


def are_alike(one: Screen, other: Screen) -> bool:
    """But for a word or two, as in a status line."""
    words = [
        {word for _, _, options in each["items"] for word in options.get("text", "").split()} for each in (one, other)
    ]
    return len(words[0] - words[1]) < 3 and abs(len(one["items"]) - len(other["items"])) < 2


def has_grid(screen: Screen) -> bool:
    shapes = Counter(shape for shape, _, _ in screen["items"])
    return not shapes["image"] and (shapes["rectangle"] >= 81 or shapes["line"] >= 16)


def _number(value: object, default: float = 0) -> float:
    try:
        number = float(str(value))
    except ValueError:
        return default
    return round(number, 1) if math.isfinite(number) else default


def _colour(name: str) -> str:
    name = name.replace(" ", "").lower()
    if grey := re.fullmatch(r"gr[ae]y(\d{1,3})", name):
        return "#" + f"{min(255, int(grey[1]) * 255 // 100):02x}" * 3
    if re.fullmatch(r"#([0-9a-f]{3}){1,2}", name):
        return name
    return re.sub(r"[^a-z]", "", name) or "none"


def svg(screen: Screen) -> str:
    width, height = (max(_number(screen[side]), 1) for side in ("width", "height"))
    root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    root.attrib |= {"width": str(width), "height": str(height), "font-family": "Helvetica, Arial, sans-serif"}
    ElementTree.SubElement(root, "rect", width="100%", height="100%", fill="white")
    for shape, raw, options in screen["items"]:
        at = list(map(_number, raw))
        if shape == "text" and len(at) >= 2:
            _text(root, at[0], at[1], options)
        elif len(at) >= 4:
            _shape(root, shape, at, options)
    return ElementTree.tostring(root, encoding="unicode")


def _shape(root: ElementTree.Element, shape: str, at: list[float], options: dict[str, str]) -> None:
    fill = _colour(options.get("fill", "black" if shape in ("line", "polygon") else ""))
    outline = _colour(options.get("outline", "" if shape == "polygon" else "black"))
    (left, right), (top, bottom) = sorted(at[0:4:2]), sorted(at[1:4:2])
    geometry: dict[str, object]
    if shape == "rectangle":
        tag, geometry = "rect", {"x": left, "y": top, "width": right - left, "height": bottom - top}
    elif shape in ("oval", "arc"):
        tag, geometry = (
            "ellipse",
            {"cx": (left + right) / 2, "cy": (top + bottom) / 2, "rx": (right - left) / 2, "ry": (bottom - top) / 2},
        )
    else:
        tag, geometry = "polyline" if shape == "line" else "polygon", {"points": " ".join(map(str, at))}
    paint = {"fill": "none", "stroke": fill} if shape == "line" else {"fill": fill, "stroke": outline}
    attributes = geometry | paint | {"stroke-width": _number(options.get("width"), 1)}
    ElementTree.SubElement(root, tag, {key: str(value) for key, value in attributes.items()})


def _text(root: ElementTree.Element, x: float, y: float, options: dict[str, str]) -> None:
    font, anchor = options.get("font", ""), options.get("anchor", "").replace("center", "")
    stated = int(found[0]) if (found := re.search(r"-?\d{1,3}", font)) else 10
    size = -stated if stated < 0 else stated * 4 / 3  # Tk counts pixels below 0, and points above.
    lines = options.get("text", "").split("\n")
    top = y - {"n": 0, "s": 1}.get(anchor[:1], 0.5) * 1.2 * size * len(lines)
    for index, line in enumerate(lines):
        element = ElementTree.SubElement(root, "text", x=str(x), y=f"{top + (1.2 * index + 0.95) * size:.1f}")
        element.attrib |= {
            "font-size": f"{size:.1f}",
            "text-anchor": _ANCHORS.get(anchor[-1:], "middle"),
            "xml:space": "preserve",
        }
        element.attrib |= {
            "fill": _colour(options.get("fill", "black")),
            "font-weight": "bold" if "bold" in font else "normal",
        }
        element.text = "".join(character if character.isprintable() else " " for character in line)
