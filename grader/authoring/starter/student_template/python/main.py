def sumOfPositives(numbers: list[int]) -> int:
    raise NotImplementedError("write sumOfPositives")
