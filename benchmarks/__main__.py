"""`./dev bench [NAME...]`: run the named benchmarks, or all, and print a table for each."""

import importlib
import pkgutil
import sys
from pathlib import Path

import pandas as pd

from ..tools.headless import start_qgis
from .measuring import Unavailable


def main(requested: list[str]) -> None:
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    names = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    if set(requested) - set(names):
        sys.exit(f"The benchmarks are: {', '.join(names)}")
    start_qgis()
    for name in requested or names:
        benchmark = importlib.import_module(f"{__package__}.bench_{name}")
        print(f"\n## {name}: {benchmark.__doc__}\n", flush=True)
        try:
            print(pd.DataFrame(benchmark.run()).round(3).to_string(index=False, na_rep=""))
        except Unavailable as reason:
            print(f"Skipped: {reason}")


if __name__ == "__main__":
    main(sys.argv[1:])
