"""Each public case as a test, for `pytest` and for an editor's test panel."""


def test(public_case):
    public_case.check()
