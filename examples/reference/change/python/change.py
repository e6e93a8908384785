def change(amount: int) -> list[int]:
    coins = []
    for coin in (5, 2, 1):
        number, amount = divmod(amount, coin)
        coins += [coin] * number
    return coins
