"""The one way in which reading a page fails."""

TANGLED = "markup too tangled to parse"


class UnreadableError(Exception):
    """The body gives no page. The message is a short reason, fit for a run's summary."""
