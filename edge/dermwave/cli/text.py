"""Users' text, such as file names, made safe to show in a terminal or a spreadsheet."""


def printable(text: str) -> str:
    """Escapes control characters, so that a name cannot forge a line or steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def spreadsheet_cell(value: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r", "\n")
    )
    return f"'{value}" if is_formula else value
