def prices(rng, most, index, data):
    return {"prices": [1 + int(rng.random() * most) for _ in range(index + 2)]}


def are_prices(prices):
    return all(price > 0 for price in prices)
