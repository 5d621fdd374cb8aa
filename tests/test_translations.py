import json
import string

import pytest

from ridershed.core import language
from ridershed.tools import translations

CHINESE = json.loads((language.CATALOGUES / "zh.json").read_text("utf-8"))
SIMPLIFIED = ["zh-Hans", "zh_Hans", "zh_CN", "zh-CN", "zh", "zh_SG", "zh-Hans-HK", "zh_CN.UTF-8"]
TRADITIONAL = ["zh-Hant", "zh_Hant", "zh_TW", "zh-TW", "zh_HK", "zh_MO", "zh-Hant-CN", "zh_TW.Big5"]


def places(text):
    return {tuple(place) for _, *place in string.Formatter().parse(text) if place[0] is not None}


@pytest.fixture
def use():
    yield language.use
    language.use("en")


def test_the_catalogue_has_each_string_and_no_other():
    strings = translations.source_strings()
    assert not strings - CHINESE.keys(), "run ./dev generate, then translate these"
    assert not CHINESE.keys() - strings, "run ./dev generate"
    assert list(CHINESE) == sorted(CHINESE)


def test_every_string_is_translated():
    assert not [english for english, chinese in CHINESE.items() if not chinese.strip()]


def test_a_translation_has_the_same_places():
    translated = {english: chinese for english, chinese in CHINESE.items() if chinese}
    assert not [text for text, chinese in translated.items() if places(text) != places(chinese)]


@pytest.mark.parametrize("locale", SIMPLIFIED)
def test_simplified_chinese_gets_the_catalogue(use, locale):
    use(locale)
    assert language.current() == "zh"
    assert language.tr("Stations") == (CHINESE["Stations"] or "Stations")


@pytest.mark.parametrize("locale", [*TRADITIONAL, "en_US", "de", "C", ""])
def test_other_languages_get_english(use, locale):
    use("zh")
    use(locale)
    assert (language.current(), language.tr("Stations")) == ("en", "Stations")


@pytest.mark.parametrize(
    "call", ['tr(f"{x}")', "tr(text)", 'tr("a" + b)', "language.tr(x)", "tr()"]
)
def test_a_string_that_cannot_be_extracted_is_refused(call):
    with pytest.raises(ValueError, match=r"a\.py:2"):
        list(translations.literals(f'tr("fine")\n{call}', "a.py"))


def test_an_update_keeps_translations_drops_stale_strings_and_adds_new_ones(tmp_path):
    path = tmp_path / "zh.json"
    path.write_text(json.dumps({"Stations": "车站", "Old": "旧"}))
    updated = json.loads(translations.catalogue_text(path, {"Stations", "New"}))
    assert list(updated.items()) == [("New", ""), ("Stations", "车站")]
