from random import Random


def some_numbers(rng: Random) -> dict[str, list[int]]:
    return {"numbers": [rng.randint(-9, 9) for _ in range(rng.randint(5, 15))]}
