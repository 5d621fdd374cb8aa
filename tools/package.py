"""`./dev package`: the installable ZIP, checked as the QGIS plugin repository checks an upload."""

import argparse
import configparser
import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from .environment import CHECKOUT

NAME = "ridershed"
FILES = ("__init__.py", "plugin.py", "metadata.txt", "resources.qrc", "LICENSE", "README.md")
FOLDERS = ("core", "processing", "ui", "i18n", "icons")
MOST_BYTES = 25_000_000
REQUIRED = ("name", "description", "about", "version", "qgisMinimumVersion", "author")
WEB_ADDRESS = r"https?://[^\s/]+\.[^\s/]+(/\S*)?"
CONTACTS = {"email": r"[^@\s]+@[^@\s]+\.[^@\s]+", "tracker": WEB_ADDRESS, "repository": WEB_ADDRESS}

Contents = dict[str, bytes]


def collect(checkout: Path, contacts: dict[str, str]) -> Contents:
    """The plugin's files by their paths inside its folder, with the contacts in its metadata."""
    paths = [checkout / name for name in FILES]
    paths += [path for folder in FOLDERS for path in (checkout / folder).rglob("*")]
    contents = {
        relative.as_posix(): path.read_bytes()
        for path in sorted(paths)
        if path.is_file() and not _is_litter(relative := path.relative_to(checkout))
    }
    metadata, text = _metadata(contents), io.StringIO()
    # QGIS reads the file with interpolation, for which a per cent sign is doubled.
    metadata["general"].update({key: value.replace("%", "%%") for key, value in contacts.items()})
    metadata.write(text, space_around_delimiters=False)
    return {**contents, "metadata.txt": text.getvalue().encode()}


def archive(contents: Contents) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(f"{NAME}/{name}")
            entry.external_attr = 0o100644 << 16
            zipped.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def rule_problems(contents: Contents) -> list[str]:
    general = _metadata(contents)["general"]
    needed = ["__init__.py", "LICENSE", general.get("icon", "an icon")]
    problems = [f"{name} is missing" for name in needed if name not in contents]
    problems += [f"metadata.txt has no {key}" for key in REQUIRED if not general.get(key)]
    problems += [
        f"'{general[key]}' is not a valid {key} address"
        for key, pattern in CONTACTS.items()
        if key in general and not re.fullmatch(pattern, general[key])
    ]
    problems += [f"{name} is binary" for name, content in contents.items() if b"\0" in content]
    if len(archive(contents)) > MOST_BYTES:
        problems.append(f"the ZIP is over {MOST_BYTES:,} bytes")
    return problems


def scanner_problems(contents: Contents) -> list[str]:
    """What Bandit, at every severity, and detect-secrets find in the unpacked ZIP."""
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive(contents))).extractall(folder)
        bandit = _report(folder, "bandit", "--quiet", "--format", "json", "--recursive", NAME)
        # Verifying would send whatever it finds to the service that it seems to belong to.
        secrets = _report(folder, "detect_secrets", "scan", "--all-files", "--no-verify", NAME)
    return [
        *(f"{error['filename']}: {error['reason']}" for error in bandit["errors"]),
        *(
            f"{found['filename']}:{found['line_number']}: {found['test_id']} {found['issue_text']}"
            for found in bandit["results"]
        ),
        *(
            f"{name}:{found['line_number']}: {found['type']}"
            for name, findings in secrets["results"].items()
            for found in findings
        ),
    ]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    for key in CONTACTS:
        parser.add_argument(f"--{key}", help=f"the {key} address, which an upload needs")
    parser.add_argument("--output", type=Path, default=CHECKOUT / "dist", help="default: dist/")
    options = vars(parser.parse_args(arguments))

    contents = collect(CHECKOUT, {key: options[key] for key in CONTACTS if options[key]})
    if problems := rule_problems(contents) or scanner_problems(contents):
        sys.exit("\n  ".join(["No ZIP was written, as the repository would refuse it:", *problems]))
    general = _metadata(contents)["general"]
    path = options["output"] / f"{NAME}-{general['version']}.zip"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(archive(contents))
    print(path)
    if absent := [f"--{key}" for key in CONTACTS if key not in general]:
        print(f"It installs in QGIS. To upload it, also give {' '.join(absent)}.", file=sys.stderr)


def _is_litter(path: Path) -> bool:
    hidden = any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    return hidden or path.name.endswith(("~", ".pyc", ".orig"))


def _metadata(contents: Contents) -> configparser.ConfigParser:
    metadata = configparser.ConfigParser()
    metadata.optionxform = str  # type: ignore[assignment, method-assign]
    metadata.read_string(contents["metadata.txt"].decode())
    return metadata


def _report(folder: str, *command: str) -> dict:
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True, check=False
    )
    if not done.stdout.startswith("{"):
        sys.exit(f"{command[0]} did not run:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)


if __name__ == "__main__":
    main(sys.argv[1:])
