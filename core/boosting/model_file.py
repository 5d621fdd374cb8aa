"""The model file: JSON and NumPy arrays in a ZIP. It is data, so opening one runs no code."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import RidershedError
from ..language import tr
from ..preparation import Preparation
from .design import Design
from .fit import Fit
from .linear import LinearTerm
from .model import Model, TargetModel
from .scores import scores_table
from .settings import Settings
from .trees import Trees

FORMAT = "ridershed-model"
VERSION = 1
MANIFEST = "model.json"
MOST_BYTES = 4 * 2**30
PLAIN_FIELDS = (
    *("preset", "engine", "seed", "smallest_flow", "blocked_folds", "daily_factor"),
    *("cautions", "versions"),
)
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(KeyError, IndexError, TypeError, ValueError, AttributeError, MemoryError),
)


def model_bytes(model: Model) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:

        def add(name: str, data: bytes) -> None:
            # A bare ZipInfo has a fixed date, so equal models give equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        def store(array: np.ndarray) -> dict[str, str]:
            name, data = f"arrays/{len(archive.filelist)}.npy", io.BytesIO()
            np.save(data, array, allow_pickle=False)
            add(name, data.getvalue())
            return {"$array": name}

        add(MANIFEST, json.dumps(_describe(model), default=store, ensure_ascii=False).encode())
    return content.getvalue()


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > MOST_BYTES:
                raise ValueError("too large")

            def load(entry: dict[str, Any]) -> Any:
                if "$array" not in entry:
                    return entry
                return np.load(io.BytesIO(archive.read(entry["$array"])), allow_pickle=False)

            manifest = archive.read(MANIFEST)
            _require_known_version(json.loads(manifest), path)
            return _restore(json.loads(manifest, object_hook=load))
    except OSError as error:
        raise RidershedError(
            tr(
                "The model file {path} cannot be opened: {cause}. Choose another file.",
                path=path,
                cause=error.strerror,
            )
        ) from error
    except DAMAGE as error:
        raise RidershedError(
            tr(
                "{path} is damaged, or is not a Ridershed model file. Copy it again, or train "
                "the model again.",
                path=path,
            )
        ) from error


def _require_known_version(manifest: dict[str, Any], path: Path) -> None:
    if manifest["format"] != FORMAT:
        raise ValueError("another format")
    if manifest["format_version"] > VERSION:
        raise RidershedError(
            tr("The model file {path} was made by a newer Ridershed. Update the plugin.", path=path)
        )


def _describe(model: Model) -> dict[str, Any]:
    design = model.design
    return {
        "format": FORMAT,
        "format_version": VERSION,
        **{name: getattr(model, name) for name in PLAIN_FIELDS},
        "prepared_with": model.preparation.text(),
        "scores": json.loads(model.scores.to_json(orient="records", double_precision=15)),
        "station_ids": list(design.stations.index),
        "lonlat": design.lonlat,
        "stations": _columns(design.stations),
        "pairs": None if design.pairs is None else _columns(design.pairs),
        "targets": [_describe_target(name, target) for name, target in model.targets.items()],
    }


def _describe_target(name: str, target: TargetModel) -> dict[str, Any]:
    roles = {"final": [target.final], "fold": target.folds, "resample": target.resamples}
    return {
        "name": name,
        "observed": target.observed,
        "held_out_totals": _columns(target.held_out_totals),
        "search": _columns(target.search),
        "fits": [{"role": role, **asdict(fit)} for role, fits in roles.items() for fit in fits],
    }


def _columns(table: pd.DataFrame) -> list[tuple[str, np.ndarray]]:
    return [(name, column.to_numpy()) for name, column in table.items()]


def _restore(stored: dict[str, Any]) -> Model:
    if not stored["targets"]:
        raise ValueError("no targets")
    ids = pd.Index(stored["station_ids"], dtype=object)
    pairs = None
    if stored["pairs"] is not None:
        pairs = pd.DataFrame(dict(stored["pairs"]), index=pd.RangeIndex(len(ids) * (len(ids) - 1)))
    stations = pd.DataFrame(dict(stored["stations"]), index=ids)
    design = Design(stations, stored["lonlat"].reshape(len(ids), 2), pairs)
    return Model(
        design=design,
        targets={target["name"]: _restore_target(target, design) for target in stored["targets"]},
        scores=scores_table(stored["scores"]),
        preparation=Preparation.parse(stored["prepared_with"]),
        **{name: stored[name] for name in PLAIN_FIELDS},
    )


def _restore_target(stored: dict[str, Any], design: Design) -> TargetModel:
    def fits(role: str) -> list[Fit]:
        return [_restore_fit(fit, design) for fit in stored["fits"] if fit["role"] == role]

    return TargetModel(
        observed=stored["observed"].reshape(len(design)),
        final=fits("final")[0],
        folds=fits("fold"),
        resamples=fits("resample"),
        held_out_totals=pd.DataFrame(dict(stored["held_out_totals"])),
        search=pd.DataFrame(dict(stored["search"])),
    )


def _restore_fit(stored: dict[str, Any], design: Design) -> Fit:
    width, linear = len(design.features), stored["linear"]
    parts = {
        "settings": Settings(**stored["settings"]),
        "stations": stored["stations"].reshape(len(design.stations)),
        "linear": linear and LinearTerm(**{k: v.reshape(width) for k, v in linear.items()}),
        "trees": Trees(**stored["trees"]),
    }
    fit = Fit(**{field.name: (stored | parts)[field.name] for field in fields(Fit)})
    if not fit.trees.is_sound(width):
        raise ValueError("broken trees")
    return fit
