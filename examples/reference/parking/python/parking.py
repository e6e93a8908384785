import math


def minutes_since_midnight(time: str) -> int:
    hours, minutes = time.split(":")
    return int(hours) * 60 + int(minutes)


def minutes_parked(arrived: str, left: str) -> int:
    minutes = minutes_since_midnight(left) - minutes_since_midnight(arrived)
    return minutes % (24 * 60)


def fee(minutes: int) -> int:
    if minutes < 0:
        raise ValueError("a stay cannot be negative")
    if minutes <= 15:
        return 0
    hours = math.ceil(minutes / 60)
    return min(3 * hours, 20)
