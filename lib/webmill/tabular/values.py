"""The values of tables in JSON's own types."""

import json
import math
from datetime import date
from decimal import Decimal
from typing import Any


def to_json(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:  # NaN or infinity, which are too rare to look for first
        return _ENCODER.encode(plain(value))


def to_text(value: Any) -> str | None:
    """For a cell of a table: text as it is, and anything else as JSON."""
    return value if (value := plain(value)) is None or isinstance(value, str) else to_json(value)


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.hex()
    return value if value is None or isinstance(value, str | int) else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=plain)
