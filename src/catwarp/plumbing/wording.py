"""Small helpers for the sentences that catwarp writes."""


def counted(count: int, noun: str) -> str:
    """Such as "1 block" or "3 blocks"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"


def fill(template: str, **values: str) -> str:
    """Put values in place of {name}. Unlike str.format, this leaves the user's other braces alone."""
    for name, value in values.items():
        template = template.replace("{" + name + "}", value)
    return template
