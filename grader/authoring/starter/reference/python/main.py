def sumOfPositives(numbers: list[int]) -> int:
    return sum(max(number, 0) for number in numbers)
