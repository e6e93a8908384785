# Ann and Bo
def f(n):
    return n + 1
