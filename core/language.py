"""Translation of everything that users read, from the catalogues in `i18n/`."""

import json
from pathlib import Path

CATALOGUES = Path(__file__).parents[1] / "i18n"

_catalogue: dict[str, str] = {}
_language = "en"


def use(locale: str) -> None:
    """Switch to a locale such as `zh-Hans` or `zh_CN`; one with no catalogue gets English."""
    global _catalogue, _language
    language = locale.replace("-", "_").split("_")[0].lower()
    path = CATALOGUES / f"{language}.json"
    _language = language if path.is_file() else "en"
    _catalogue = json.loads(path.read_text("utf-8")) if path.is_file() else {}


def current() -> str:
    return _language


def tr(text: str, /, **values: object) -> str:
    """Translate a literal string, then fill in its `{named}` places."""
    template = _catalogue.get(text) or text
    return template.format(**values) if values else template
