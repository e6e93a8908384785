from random import Random


def some_values(rng: Random, least: int = 3, most: int = 8) -> dict[str, object]:
    return {"values": [rng.randint(0, 99) for _ in range(rng.randint(least, most))]}


def sorted_values_and_one_more(rng: Random) -> dict[str, object]:
    return {"values": sorted(rng.randint(2, 8) for _ in range(rng.randint(1, 4))), "value": rng.randint(0, 10)}
