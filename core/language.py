"""Translation of everything that users read, from the catalogues in `i18n/`."""

import json
import re
from pathlib import Path

CATALOGUES = Path(__file__).parents[1] / "i18n"
TRADITIONAL = {"hant", "tw", "hk", "mo"}
"""The script and regions of Traditional Chinese, for which `zh.json`, Simplified, is not meant."""

_catalogue: dict[str, str] = {}
_language = "en"


def use(locale: str) -> None:
    """Switch to a locale such as `zh-Hans` or `zh_CN`; one with no catalogue gets English."""
    global _catalogue, _language
    language, *variants = re.split(r"[-_.@ ]", locale.lower())
    if language == "zh" and "hans" not in variants and TRADITIONAL.intersection(variants):
        language = "zh-Hant"
    path = CATALOGUES / f"{language}.json"
    _language = language if path.is_file() else "en"
    _catalogue = json.loads(path.read_text("utf-8")) if path.is_file() else {}


def current() -> str:
    return _language


def tr(text: str, /, **values: object) -> str:
    """Translate a literal string, then fill in its `{named}` places."""
    template = _catalogue.get(text) or text
    return template.format(**values) if values else template
