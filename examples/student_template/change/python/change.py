def change(amount: int) -> list[int]:
    raise NotImplementedError("write change")
