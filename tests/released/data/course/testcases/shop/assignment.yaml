format: 1
title: Shop
entry: {python: shop.py, java: store.Shop}
files: [data/prices.txt]
limits: {time: 3s, memory: 256MB, output: 64KB, disk: 4MB, processes: 32, timeouts: 2}
setup: reset
lenient: true
cut_at: ignore_rest
packages: [pyyaml]
handin: {name: "shop_*.zip", files: [plan.txt], layout: {python: shop.py, java: src/store/Shop.java}}
mutant_floor: 50%
attempts: {most: 3, counts: best}
due: 2027-03-01T22:00:00-05:00
late: {penalty: 10%, per: 1d, grace: 15m, most: 50%}
api: |
  reset() -> None
  total(prices: list[int]) -> int
  mean(prices: list[int]) -> float
  pair(prices: list[int], budget: int) -> tuple[int, int] | None
  tidy(prices: list[int]) -> None
  stock(names: set[str]) -> dict[str, bool]
  first(keyboard: Input) -> str
  echo(value: Any) -> Any
  lines(name: str) -> int
  greet() -> None
  depth(n: int) -> int
  Basket()
  Basket.add(price: int) -> None
  Basket.prices() -> list[int]
