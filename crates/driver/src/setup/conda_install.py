"""Installs conda-forge packages into a new folder, for `devicertl setup`."""

import argparse
import asyncio
import sys
from pathlib import Path

from rattler import Gateway, MatchSpec, VirtualPackage, install, solve


async def create(cache: Path, prefix: Path, specs: list[MatchSpec], no_deps: bool) -> None:
    gateway = Gateway(cache_dir=cache / "index")
    records = await solve(["conda-forge"], specs, gateway, virtual_packages=VirtualPackage.detect())
    if no_deps:
        records = [record for record in records if any(spec.matches(record) for spec in specs)]
    await install(records, prefix, cache / "packages", show_progress=sys.stderr.isatty())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-deps", action="store_true")
    parser.add_argument("cache", type=Path)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", type=MatchSpec, nargs="+")
    args = parser.parse_args()
    # A network fault should read as one line, not as a traceback.
    sys.tracebacklimit = 0
    asyncio.run(create(args.cache, args.prefix, args.specs, args.no_deps))


if __name__ == "__main__":
    main()
