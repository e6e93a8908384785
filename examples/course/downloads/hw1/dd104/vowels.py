import re


def count_vowels(text):
    return len(re.findall("[aeiou]", text, re.IGNORECASE))
