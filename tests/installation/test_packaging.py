import configparser
import json
import os
import subprocess
import zipfile

import pytest

from ridershed.tests.support import CHECKOUT
from ridershed.tools import environment, package

CONTACTS = {
    "email": "someone@example.org",
    "tracker": "https://example.org/a%20b/issues",
    "repository": "https://example.org/code",
}


def test_the_zip_holds_the_plugin_alone_and_invents_no_address():
    contents = package.collect(CHECKOUT, {})
    assert package.rule_problems(contents) == []
    assert {name.partition("/")[0] for name in contents} <= {*package.FILES, *package.FOLDERS}
    assert not [name for name in contents if "__pycache__" in name]
    assert b"@" not in contents["metadata.txt"]
    assert b"qgisMinimumVersion=3.40" in contents["metadata.txt"]


def test_contacts_reach_the_metadata():
    metadata = configparser.ConfigParser()
    metadata.read_string(package.collect(CHECKOUT, CONTACTS)["metadata.txt"].decode())
    assert {key: metadata["general"][key] for key in CONTACTS} == CONTACTS


def test_broken_rules_are_found():
    contents = package.collect(CHECKOUT, {"email": "nobody"}) | {"core/fast.so": b"\x7fELF\0"}
    del contents["LICENSE"]
    assert package.rule_problems(contents) == [
        "LICENSE is missing",
        "'nobody' is not a valid email address",
        "core/fast.so is binary",
    ]


def test_both_scanners_find_what_they_should():
    found = package.scanner_problems({"a.py": b"eval(input())", "b.ini": b'password = "made-up"'})
    assert [problem.split(":")[0] for problem in found] == ["ridershed/a.py", "ridershed/b.ini"]


def qgis_process(profiles, *arguments):
    """Run in a profile of its own, with nothing of the checkout or its profile in reach."""
    usual = os.environ["QGIS_CUSTOM_CONFIG_PATH"]
    path = [p for p in os.environ["PYTHONPATH"].split(os.pathsep) if not p.startswith(usual)]
    variables = {"QGIS_CUSTOM_CONFIG_PATH": str(profiles), "PYTHONPATH": os.pathsep.join(path)}
    done = subprocess.run(
        ["qgis_process", *arguments],
        env=os.environ | variables,
        cwd=profiles,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_runs_the_demo(profiles, plugin):
    qgis_process(profiles, "plugins", "enable", plugin)
    output = qgis_process(profiles, "run", "ridershed:demodata", "--json", "--", "OUTPUT=demo")
    assert json.loads(output)["results"]["OUTPUT"]
    layers = {"STATIONS": "stations", "LINKS": "lines", "POPULATION": "population"}
    inputs = [f"{name}=demo/demo_city.gpkg|layername={layer}" for name, layer in layers.items()]
    inputs += ["INPUT=demo/taps.csv", "TARGETS=am", "VARIABLES=population_density"]
    qgis_process(profiles, "run", "ridershed:odstudy", "--", *inputs, "report=report.html")
    assert "Population density" in (profiles / "report.html").read_text("utf-8")
    assert list(profiles.glob(f"profiles/*/python/plugins/{plugin}/core/__pycache__"))


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """The plugins folder of a clean profile in `tmp_path`, with no plugin enabled."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr(environment, "PROFILE_SETTINGS", "")
    return environment.create_profile(tmp_path)


@pytest.mark.slow
def test_the_zip_passes_the_checks_and_runs_in_a_clean_profile(tmp_path, plugins):
    package.main([f"--output={tmp_path}", *(f"--{key}={value}" for key, value in CONTACTS.items())])
    [path] = tmp_path.glob("ridershed-*.zip")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(plugins)
    assert_runs_the_demo(tmp_path, "ridershed")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["metro_tool", "2nd ridershed-main"])
def test_a_clone_runs_under_another_name(tmp_path, plugins, name):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    subprocess.run(["git", "clone", "--quiet", CHECKOUT.as_uri(), plugins / name], check=True)
    assert_runs_the_demo(tmp_path, name)
