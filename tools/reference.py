"""The algorithm reference, written from the algorithms' own help."""

from collections.abc import Iterator
from typing import Any

from qgis.core import Qgis

from ..processing.algorithm import Algorithm, group_titles

HEAD = """# Algorithm reference

`./dev generate` writes this page from the algorithms. Run any of them as
`qgis_process run ridershed:ID -- NAME=value ...`.

A **bold** parameter must be given. An *italic* one is under *Advanced* in the dialog. A list of
fields is written `a;b`. Inputs that an algorithm shares with one above it are linked to that one.
"""
KINDS = {
    "source": "layer",
    "sink": "layer",
    "string": "text",
    "boolean": "true or false",
    "fileDestination": "file",
    "folderDestination": "folder",
    "outputNumber": "number",
    "outputString": "text",
    "outputFile": "file",
}
FEWEST_LINKED = 4


def reference(algorithms: list[Algorithm]) -> str:
    groups = list(group_titles())
    ordered = sorted(
        algorithms, key=lambda each: (groups.index(each.groupId()), _is_step(each), each.name())
    )
    index = [_row(each.group(), _link(each.name()), each.shortDescription()) for each in ordered]
    lines = [HEAD, *_header("Group", "Algorithm", "What it does"), *index]
    described: dict[str, str] = {}
    for algorithm in ordered:
        lines += _section(algorithm, described)
    return "\n".join(lines) + "\n"


def _section(algorithm: Algorithm, described: dict[str, str]) -> Iterator[str]:
    where = " Only in the model designer." if _is_step(algorithm) else ""
    yield f"\n## {algorithm.name()}\n"
    yield f"**{algorithm.displayName()}.**{where} {algorithm.manual()[0]}"
    yield from (f"\n{_escaped(paragraph)}" for paragraph in algorithm.manual()[1:])
    inputs = [p for p in algorithm.parameterDefinitions() if not p.isDestination()]
    rows = {_name(p): _row(_name(p), _kind(p), _default(p), _meaning(p)) for p in inputs}
    repeated: dict[str, list[str]] = {}
    for name, row in rows.items():
        if described.setdefault(row, algorithm.name()) != algorithm.name():
            repeated.setdefault(described[row], []).append(name)
    linked = {home: names for home, names in repeated.items() if len(names) >= FEWEST_LINKED}
    yield ""
    yield from _header("Input", "Type", "Default", "Meaning")
    yield from (row for name, row in rows.items() if not any(name in n for n in linked.values()))
    yield from (_row(" ".join(linked[home]), "", "", f"As in {_link(home)}.") for home in linked)
    yield ""
    yield from _header("Output", "Type", "Meaning")
    for output in algorithm.outputDefinitions():
        if parameter := algorithm.parameterDefinition(output.name()):
            yield _row(_name(parameter), _kind(parameter), _meaning(parameter))
        else:
            yield _row(f"`{output.name()}`", KINDS[output.type()], output.description())


def _is_step(algorithm: Algorithm) -> bool:
    return bool(algorithm.flags() & Qgis.ProcessingAlgorithmFlag.HideFromToolbox)


def _name(parameter: Any) -> str:
    flags, name = parameter.flags(), f"`{parameter.name()}`"
    if flags & Qgis.ProcessingParameterFlag.Advanced:
        return f"*{name}*"
    may_be_blank = flags & Qgis.ProcessingParameterFlag.Optional
    return name if may_be_blank or parameter.defaultValue() is not None else f"**{name}**"


def _kind(parameter: Any) -> str:
    if parameter.type() == "enum":
        return ", ".join(f"`{option}`" for option in parameter.options())
    if parameter.type() == "field":
        plural = "s" if parameter.allowMultiple() else ""
        return f"field{plural} of `{parameter.parentLayerParameterName()}`"
    return KINDS.get(parameter.type(), parameter.type())


def _default(parameter: Any) -> str:
    default = parameter.defaultValue()
    if default is None:
        return ""
    return f"`{str(default).lower() if isinstance(default, bool) else default}`"


def _meaning(parameter: Any) -> str:
    return _escaped(f"{parameter.description()}. {parameter.help()}")


def _escaped(text: str) -> str:
    return text.replace("*", r"\*").replace("<", "&lt;").replace("|", r"\|")


def _link(name: str) -> str:
    return f"[{name}](#{name})"


def _header(*titles: str) -> list[str]:
    return [_row(*titles), "|---" * len(titles) + "|"]


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
