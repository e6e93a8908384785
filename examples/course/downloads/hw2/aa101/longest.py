def longest_word(text):
    words = sorted(text.split(), key=len)
    return words[-1] if words else ""
