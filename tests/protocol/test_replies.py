"""Student code can forge any reply, so parsing one must never fail."""

import pytest

from grader.model.observation import Stop
from grader.protocol import replies


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"\xff",
        b"[]",
        b'"stop"',
        b"{}",
        b'{"returned":1} 2',
        b'{"stop":"time"}',
        b'{"raised":{}}',
        b'{"returned":{"ref":0}}',
    ],
)
def test_a_malformed_reply_is_garbled(line):
    assert replies.parse(line).stop is Stop.GARBLED


def test_a_reply_names_its_watched_arguments():
    outcome = replies.parse(b'{"returned":{"tuple":[1]},"after":[[2]]}', watched=["numbers"])
    assert outcome.returned == (1,)
    assert outcome.after == {"numbers": [2]}
