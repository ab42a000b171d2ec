"""What a crash, a full disk or a bad sector does to a file."""


def _garbled(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 0x55]) + data[middle + 1 :]


DAMAGES = {"emptied": lambda data: b"", "truncated": lambda data: data[: len(data) // 2], "garbled": _garbled}
