def sumOfPositives(numbers: list[int]) -> int:
    return sum(numbers)
