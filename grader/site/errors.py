"""Why the site does not do what somebody asked."""

from http import HTTPStatus

MAX_TEXT_LENGTH = 2000  # characters


class Refusal(Exception):
    """Its text is for whoever asked, who may be a student."""

    def __init__(self, text: str, status: HTTPStatus = HTTPStatus.CONFLICT) -> None:
        super().__init__(text)
        self.status = status


class Missing(Refusal):
    """What was asked for does not exist, or is somebody else's. The two must look alike."""

    def __init__(self) -> None:
        super().__init__("There is no such page.", HTTPStatus.NOT_FOUND)


def require_text(text: str, advice: str) -> str:
    """Return what somebody typed, stripped. Refuse it if it is too long, or with `advice` if it is empty."""
    text = text.replace("\r\n", "\n").strip()
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(f"The text may have {MAX_TEXT_LENGTH:,} characters at most.", HTTPStatus.BAD_REQUEST)
    if not text:
        raise Refusal(advice, HTTPStatus.BAD_REQUEST)
    return text
