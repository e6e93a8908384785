def count_vowels(text):
    return sum(map(text.lower().count, "aeiou"))
