# Cy
def f(n):
    return 0
