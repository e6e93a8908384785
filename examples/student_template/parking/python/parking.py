def minutes_since_midnight(time: str) -> int:
    hours, minutes = time.split(":")
    return int(hours) * 60 + int(minutes)


def minutes_parked(arrived: str, left: str) -> int:
    raise NotImplementedError


def fee(minutes: int) -> int:
    raise NotImplementedError
