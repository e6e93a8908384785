from grader import Run


def adds_up(run: Run) -> str | None:
    """There are many right answers, so none can be written down."""
    if not set(run.returned) <= {1, 2, 5}:
        return "but the only coins are 1, 2 and 5."
    if sum(run.returned) != run.args["amount"]:
        return f"but those coins make {sum(run.returned)}."
    return None
