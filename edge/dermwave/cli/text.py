"""Users' text, such as file names, made safe to show in a terminal."""


def printable(text: str) -> str:
    """Escapes control characters, so that a name cannot forge a line or steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
