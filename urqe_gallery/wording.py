"""Wording that the window and the command line share."""


def not_read(unread: dict[str, int]) -> str:
    """A sentence on the files that are no pictures, given their counts by kind."""
    kinds = [counted(number, kind) for kind, number in unread.items()]
    return f"Not read, as they are no pictures: {', '.join(kinds)}." if kinds else ""


def counted(number: int, noun: str = "picture") -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
