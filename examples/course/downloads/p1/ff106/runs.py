def encode(t):
    r = ""
    while t:
        u = t.lstrip(t[0])
        r += t[0] + str(len(t) - len(u))
        t = u
    return r
