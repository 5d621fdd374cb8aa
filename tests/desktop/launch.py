"""Start the real desktop under Xvfb, in a profile of its own, and play scenarios in it.

RIDERSHED_SCREENSHOTS  a folder for a screenshot of every page
RIDERSHED_LOCALE       QGIS's language, such as zh-Hans
RIDERSHED_THEME        QGIS's theme, such as Night Mapping
"""

import json
import os
import shutil
import subprocess

import pytest

from ridershed.tests.support import CHECKOUT
from ridershed.tools.environment import create_profile


def play(module, folder, **variables):
    """Each scenario's name, with its traceback if it failed."""
    if not shutil.which("xvfb-run"):
        pytest.skip("the desktop tests need xvfb-run")
    plugins = create_profile(folder / "qgis")
    (plugins / "ridershed").symlink_to(CHECKOUT)
    with (plugins.parents[1] / "QGIS" / "QGIS3.ini").open("a") as settings:
        locale = os.environ.get("RIDERSHED_LOCALE", "en_US")
        settings.write(f"\n[locale]\noverrideFlag=true\nuserLocale={locale}\n")
        settings.write(f"\n[UI]\nUITheme={os.environ.get('RIDERSHED_THEME', 'default')}\n")
    script = folder / "start.py"
    script.write_text(
        f"from ridershed.tests.desktop.driver import start\nstart({module!r}, {str(folder)!r})\n"
    )
    scale = float(os.environ.get("QT_SCALE_FACTOR", 1))
    screen = f"-screen 0 {1920 * scale:.0f}x{1200 * scale:.0f}x24"
    command = ["xvfb-run", "-a", "-s", screen, "qgis", "--nologo", "--noversioncheck"]
    command += ["--profiles-path", str(folder / "qgis"), "--code", str(script)]
    own = {"QT_QPA_PLATFORM": "xcb", "QGIS_CUSTOM_CONFIG_PATH": str(folder / "qgis")}
    # QGIS asks before it closes layers that lie in its temporary folder.
    own["TMPDIR"] = str(folder / "scratch")
    (folder / "scratch").mkdir()
    done = subprocess.run(
        command,
        env=os.environ | own | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    record = folder / "outcomes.json"
    outcomes = json.loads(record.read_text()) if record.exists() else {}
    last_words = done.stderr.partition("Extension modules")[0][-4000:]
    crash = f"QGIS ended with {done.returncode}:\n{last_words}"
    return outcomes | {"exit": crash if done.returncode else ""}


def check(outcomes, name):
    assert name in outcomes, outcomes["exit"] or "the scenario did not run"
    if outcomes[name]:
        pytest.fail(outcomes[name], pytrace=False)
