def encode(text):
    """Return each run of equal letters as the letter and its count: "aaabcc" becomes "a3b1c2"."""
    raise NotImplementedError
