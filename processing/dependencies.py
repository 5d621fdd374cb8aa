"""The folder of extra packages in the user's QGIS profile."""

import sys
from pathlib import Path
from urllib.parse import quote

from qgis.core import QgsApplication, QgsNetworkAccessManager
from qgis.PyQt.QtNetwork import QNetworkProxy

from ..core.progress import Progress


def packages_folder() -> Path:
    """One for each version of Python, since a profile outlives an upgrade and wheels do not."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "ridershed" / python


def use_packages_folder() -> None:
    # Last, so that QGIS's own packages always win.
    if str(packages_folder()) not in sys.path:
        sys.path.append(str(packages_folder()))


def install(with_lightgbm: bool, wheels: str, progress: Progress) -> list[str]:
    """Install what is missing, from a folder of wheels if one is named."""
    from ..core.dependencies.installing import Source, install_missing

    use_packages_folder()
    source = Source(Path(wheels)) if wheels else Source(proxy=_proxy())
    return install_missing(packages_folder(), with_lightgbm, source, progress)


def _proxy() -> str:
    """The web proxy of QGIS's network options, if there is one."""
    proxy = QgsNetworkAccessManager.instance().fallbackProxy()
    kinds = (QNetworkProxy.ProxyType.HttpProxy, QNetworkProxy.ProxyType.HttpCachingProxy)
    if proxy.type() not in kinds or not proxy.hostName():
        return ""
    login = ":".join(quote(part, safe="") for part in (proxy.user(), proxy.password()))
    return f"http://{login + '@' if proxy.user() else ''}{proxy.hostName()}:{proxy.port()}"
