#!/usr/bin/env python3
"""Replays a stroke file or a log with the masks of a pack, and prints the hash that
`tsbm sculpt STROKES --masks PACK --size WIDTHxHEIGHT --json` gives as exact_hash."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import tsbm


def sculpt(strokes: Path, pack_file: Path, width: int, height: int) -> int:
    masks = tsbm.Masks()
    with tsbm.Pack(pack_file.read_bytes()) as pack:
        pack.load(masks)
        edits = tsbm.Edits.read(strokes.read_bytes(), pack.find)
    bounds = replace(edits.spec.bounds, cols=width, rows=height)
    with tsbm.Replay(edits, masks, bounds).window() as world:
        return world.hash()  # And world.heights() is the array of metres.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in ("strokes", Path), ("pack", Path), ("width", int), ("height", int):
        parser.add_argument(name, type=kind, metavar=name.upper())
    given = parser.parse_args()
    try:
        print(f"{sculpt(given.strokes, given.pack, given.width, given.height):016x}")
    except (OSError, tsbm.Error) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
