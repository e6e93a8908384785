TAX = 7


def twice(n):
    return 2 * n
