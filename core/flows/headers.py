"""The headers that agencies give their columns, in English, in Chinese and in TIDES."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from itertools import product

ROLES = {
    "importtrips": ("ORIGIN", "DESTINATION", "ENTRY_TIME", "EXIT_TIME", "DATE", "EXIT_DATE"),
    "importtaps": ("CARD", "STATION", "TIME", "DIRECTION", "DATE"),
    "importflows": ("ORIGIN", "DESTINATION", "COUNT", "HOUR", "DATE"),
}
"""Each importer's columns, which are named as its parameters are."""


def _joined(*parts: str) -> list[str]:
    """Every header made of one word from each part; `_` stands for no word."""
    return ["".join(words).replace("_", "") for words in product(*map(str.split, parts))]


_ENTRY = "origin entry from start in on board boarding tapin tapon checkin enter orig o source"
_EXIT = "destination exit to end out off alight alighting tapout tapoff checkout dest d target"
_ENTRY_ZH = "进站 入站 起点 起始 出发 上车 始发 进 進站 起"
_EXIT_ZH = "出站 终点 目的 到达 下车 终到 出 讫"
_PLACE = "station stop stn pt stationcomplex location"
_PLACE_ZH = "_ 站 站点 车站 地 点"
_KEY = "_ name id code no number"
_KEY_ZH = "_ 名 名称 编号 编码 代码 id"
_WHEN = "time datetime timestamp ts dt tm at"
_DEAL = "transaction txn trans deal tap event swipe transit"


def _stations(ends: str, ends_zh: str) -> list[str]:
    return [
        *_joined(ends, _PLACE, _KEY),
        *_joined(ends, _KEY),
        *_joined(_PLACE, ends),
        *_joined(ends_zh, _PLACE_ZH, _KEY_ZH),
    ]


def _times(ends: str, ends_zh: str) -> list[str]:
    return [*_joined(ends, _WHEN), *_joined("time", ends), *_joined(ends_zh, "_ 刷卡", "时间 时刻")]


@functools.cache
def usual_headers() -> dict[str, list[str]]:
    """For each role its folded headers, the likeliest first."""
    return {
        "ORIGIN": _stations(_ENTRY, _ENTRY_ZH),
        "DESTINATION": _stations(_EXIT, _EXIT_ZH),
        "ENTRY_TIME": [
            *_times(f"{_ENTRY} departure entered started", _ENTRY_ZH),
            *_joined(f"_ {_DEAL}", _WHEN),
            *_joined("_ 交易 刷卡 开始", "时间"),
        ],
        "EXIT_TIME": [*_times(f"{_EXIT} arrival exited ended", _EXIT_ZH), "结束时间"],
        "DATE": [
            *_joined(f"_ {_ENTRY} travel trip {_DEAL} service business operating", "date"),
            *_joined("_ 进站 交易 刷卡 乘车 运营", "日期"),
            *_joined("serviceday 运营日"),
        ],
        "EXIT_DATE": [*_joined(_EXIT, "date"), *_joined(_EXIT_ZH, "日期")],
        "CARD": [
            *_joined(
                "card token smartcard ticket user passenger rider customer account media",
                "id no number num _ code hash serial key",
            ),
            *_joined("_ 交通 一卡通 ic 逻辑 物理 票", "卡号 卡id 卡编号"),
            *_joined("用户 乘客", "id 编号"),
        ],
        "STATION": [
            *_joined(_PLACE, _KEY),
            *_joined("_ 交易 刷卡 线路 地铁", "站点 车站 站", _KEY_ZH),
        ],
        "TIME": [
            *_joined(f"{_DEAL} _", _WHEN),
            *_joined("交易 刷卡 _", "时间 日期时间 时刻"),
            *_joined(_DEAL, "date"),
        ],
        "DIRECTION": [
            *_joined("fareaction inout entryexit direction"),
            *_joined(_DEAL, "type direction"),
            *_joined("进出站 进出 出入站", "_ 类型 标志 标识 状态"),
            *_joined("交易类型 刷卡类型 action status type event 方向 类型 状态"),
        ],
        "COUNT": [
            *_joined(
                "total _ num numberof estimatedaverage estimated average",
                "trips passengers riders ridership journeys",
            ),
            *_joined("trip passenger _", "count"),
            *_joined("flow volume pax total n 客流量 客流 人次 人数 客运量 出行量 流量 数量"),
        ],
        "HOUR": _joined(
            "hour timeperhour hourofday hr entryhour starthour timebin timeband timeslot "
            "timeperiod interval period time timestamp datetime 小时 时段 时间段 时间"
        ),
        "DAY_TYPE": _joined("daytype typeofday 日期类型 日类型"),
    }


def fold_header(header: str) -> str:
    """A header without case, punctuation or a unit in brackets."""
    plain = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"\(.*?\)|[\W_]", "", plain)


def recognise(headers: Sequence[str], roles: Sequence[str]) -> dict[str, int]:
    """The position of each role that a header suggests. No column gets two roles."""
    folded = [fold_header(header) for header in headers]
    found: dict[str, int] = {}
    for role in roles:
        ranks = _ranks(role)
        fitting = [
            (ranks[name], at)
            for at, name in enumerate(folded)
            if name in ranks and at not in found.values()
        ]
        if fitting:
            found[role] = min(fitting)[1]
    return found


def roles_of(header: str) -> set[str]:
    folded = fold_header(header)
    return {role for role in usual_headers() if folded in _ranks(role)}


@functools.cache
def _ranks(role: str) -> dict[str, int]:
    return {name: rank for rank, name in reversed(list(enumerate(usual_headers()[role])))}
