def longest_word(text):
    """Return the longest word of the text, or "" if it has no words."""
    raise NotImplementedError
