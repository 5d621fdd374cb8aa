import importlib
import sys
import time

import pytest
from qgis.core import QgsApplication, QgsNetworkAccessManager, QgsProcessingException
from qgis.PyQt.QtNetwork import QNetworkProxy

from ridershed.core.dependencies import packages, pip
from ridershed.core.progress import Progress
from ridershed.processing import dependencies
from ridershed.tests.support import Log, run
from ridershed.ui import dependency_dialog


def wait_until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        QgsApplication.processEvents()
        time.sleep(0.01)


def test_only_what_is_missing_is_installed_in_versions_that_fit(folder, wheel):
    wheel("numpy", "99.0")
    wheel("pyarrow", "99.0")
    wheel("trial_helper", "3.0")
    wheel("trial_main", "2.0", "numpy>=99")
    wheels, log = wheel("trial_main", "1.5", "numpy", "trial_helper", "pyarrow"), Log()
    assert packages.names(packages.missing()) == "trial-main"

    result = run("installdependencies", log, WHEELS=wheels)
    assert result["INSTALLED"] == "trial_helper 3.0;trial_main 1.5"
    assert {path.name.partition("-")[0] for path in folder.iterdir()} == {
        "trial_helper",
        "trial_main",
    }
    assert sys.path[-1] == str(folder)
    assert not packages.missing()
    assert "trial_main" not in sys.modules
    assert importlib.import_module("trial_main").VERSION == "1.5"
    assert "trial-extra could not be installed" in log.text

    assert run("installdependencies", LIGHTGBM=False)["INSTALLED"] == ""
    wheel("trial_extra", "1.0", "trial_main")
    assert run("installdependencies", WHEELS=wheels)["INSTALLED"] == "trial_extra 1.0"


def test_a_package_that_needs_another_numpy_is_refused(folder, wheel):
    wheel("numpy", "99.0")
    with pytest.raises(QgsProcessingException, match="No version of trial-main fits"):
        run("installdependencies", WHEELS=wheel("trial_main", "2.0", "numpy>=99"))
    assert list(folder.parent.rglob("*")) == [folder]


@pytest.mark.parametrize(
    ("manner", "cause"), [("drop", "could not be reached"), ("refuse", "refused the download")]
)
def test_offline_or_refused_it_says_what_to_do(index, manner, cause):
    index.manner = manner
    with pytest.raises(
        QgsProcessingException, match=f'(?s){cause}.*pip download.*"trial-main>=1.0"'
    ):
        run("installdependencies")


def test_the_proxy_of_qgis_is_used(index):
    manager = QgsNetworkAccessManager.instance()
    before = QNetworkProxy(manager.fallbackProxy())
    proxy = QNetworkProxy(QNetworkProxy.ProxyType.HttpProxy, *index.server_address, "a@b", "c:d")
    manager.setFallbackProxyAndExcludes(proxy, [], [])
    log = Log()
    try:
        with pytest.raises(QgsProcessingException):
            run("installdependencies", log)
    finally:
        manager.setFallbackProxyAndExcludes(before, [], [])
    # Only a proxy is asked for a whole address.
    assert index.asked[0].startswith("http://")
    assert "c%3Ad" not in log.text


def test_a_folder_without_wheels_and_an_unwritable_profile_are_named(folder, wheel, tmp_path):
    with pytest.raises(QgsProcessingException, match="holds no wheels"):
        run("installdependencies", WHEELS=tmp_path)
    folder.parent.write_text("a file in the way")
    with pytest.raises(QgsProcessingException, match="could not be put in"):
        run("installdependencies", WHEELS=wheel("trial_main", "1.0"))


def test_python_is_found_when_the_executable_is_qgis(monkeypatch):
    real = sys.executable
    monkeypatch.setattr(sys, "executable", f"{sys.prefix}/bin/qgis")
    assert pip.find_python(Progress()).samefile(real)


def test_an_old_package_is_named_and_left_alone(folder, monkeypatch):
    monkeypatch.setattr(packages, "PACKAGES", [packages.Package("NumPy", "numpy", "10.0")])
    log = Log()
    assert run("installdependencies", log)["INSTALLED"] == ""
    assert "too old for Ridershed: NumPy" in log.text


def test_the_profile_folder_is_appended_at_load():
    assert sys.path.index(str(dependencies.packages_folder())) > max(
        at for at, entry in enumerate(sys.path) if entry.endswith("site-packages")
    )


@pytest.fixture
def dialog(folder):
    ready = []
    assert not dependency_dialog.ensure_dependencies(None, lambda: ready.append(True))
    opened = dependency_dialog.show_dialog(None)
    opened.ready = ready
    yield opened
    dependency_dialog.close_dialog()
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())


def test_the_dialog_installs_on_one_click(dialog, wheel):
    assert "trial-main" in dialog.status.text()
    dialog.lightgbm.setChecked(False)
    dialog.wheels.setFilePath(str(wheel("trial_main", "1.0")))
    dialog.install_button.click()
    wait_until(lambda: dialog.task is None)
    assert "is ready" in dialog.status.text()
    assert dialog.ready == [True]
    assert dependency_dialog.ensure_dependencies(None)


def test_the_dialog_cancels_a_stalled_download(dialog, index, folder):
    index.manner = "stall"
    dialog.install_button.click()
    wait_until(lambda: index.asked)
    dialog.close_button.click()
    wait_until(lambda: dialog.task is None)
    assert "Cancelled" in dialog.status.text()
    assert dialog.install_button.isEnabled()
    assert not dialog.ready
    assert list(folder.parent.rglob("*")) == [folder]
