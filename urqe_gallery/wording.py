"""Wording that the window and the command line share."""


def counted(number: int, noun: str = "picture") -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
