def encode(text):
    return "".join(f"{letter}{text.count(letter)}" for letter in dict.fromkeys(text))
