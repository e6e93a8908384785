from random import Random


def some_amount(rng: Random) -> dict[str, int]:
    return {"amount": rng.randint(1, 99)}
