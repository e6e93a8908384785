PRIMES = [2, 3, 5]


class Link:
    def __init__(self, first, rest=None):
        self.first = first
        self.rest = rest
