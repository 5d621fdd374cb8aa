"""Made-up packages, in wheels that are built here. No test reaches a real package index."""

import os
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ridershed.core.dependencies import packages
from ridershed.processing import dependencies

WANTED = (
    packages.Package("NumPy", "numpy", "1.21"),
    packages.Package("trial-main", "trial_main", "1.0"),
    packages.Package("trial-extra", "trial_extra", "1.0", optional=True),
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The packages folder of a scratch profile, in a QGIS that lacks the made-up packages."""
    place = tmp_path / "a profile é" / "packages"
    monkeypatch.setattr(dependencies, "packages_folder", lambda: place)
    monkeypatch.setattr(packages, "PACKAGES", WANTED)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_RETRIES", "0")
    yield place
    for name in [name for name in sys.modules if name.startswith("trial_")]:
        del sys.modules[name]


@pytest.fixture
def wheel(tmp_path):
    """Build a wheel, and return its folder."""

    def build(module, version, *requires):
        about = f"{module}-{version}.dist-info"
        headers = ["Metadata-Version: 2.1", f"Name: {module}", f"Version: {version}"]
        path = tmp_path / "my wheels" / f"{module}-{version}-py3-none-any.whl"
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"{module}/__init__.py", f"VERSION = {version!r}")
            headers += [f"Requires-Dist: {requirement}" for requirement in requires]
            archive.writestr(f"{about}/METADATA", "\n".join(headers))
            archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            archive.writestr(f"{about}/RECORD", "")
        return path.parent

    return build


@pytest.fixture
def index(folder, monkeypatch):
    """A local package index that drops each request, refuses it, or stalls."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.manner == "stall":
                over.wait(60)
            if server.manner == "refuse":
                self.send_error(403)

        def log_message(self, *_):
            pass

    over = threading.Event()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.manner = [], "drop"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple")
    yield server
    over.set()
    server.shutdown()
    server.server_close()
