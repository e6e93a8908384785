def count_vowels(text):
    """Return how many letters of the text are a, e, i, o or u, in either case."""
    raise NotImplementedError
