"""Writes the inputs of docs/places.md into a folder: two SRTM tiles and a map of a made-up valley.

    python3 tests/geo/make_valley.py places
"""

import json
import sys
from pathlib import Path

import numpy as np

KM_EAST, KM_NORTH = 76.7, 111.2  # In a degree, at the valley's latitude.


def floor_at(east):
    """How far north of the middle the valley's floor lies. All distances are kilometres."""
    return 0.7 * np.sin(east * 0.7)


def road_at(east):
    return floor_at(east) + 0.7 + 0.2 * np.sin(3 * east)


def height(east, north):
    across = np.abs(north - floor_at(east))
    sides = 1 - np.exp(-(across / 2) ** 2)
    spurs = (np.abs(np.sin(1.1 * east + 0.5 * np.sin(1.3 * north)))
             + 0.4 * np.abs(np.sin(2.3 * east - 1.7 * north + np.sin(east)))
             + 0.15 * np.sin(5 * east + 3 * north) * np.sin(4 * north - 2 * east))
    return 800 + 40 * np.tanh(east / 9) + sides * (1000 - 330 * spurs)


def feature(name, kind, coordinates):
    return {"type": "Feature", "properties": {"name": name},
            "geometry": {"type": kind, "coordinates": coordinates}}


def degrees(east, north):
    return np.column_stack([8 + east / KM_EAST, 46.5 + north / KM_NORTH]).round(6).tolist()


def write(folder):
    folder.mkdir(exist_ok=True)
    steps = np.linspace(0, 1, 1201, dtype=np.float32)
    for west in 7, 8:
        tile = height((west - 8 + steps) * KM_EAST, (0.5 - steps[:, None]) * KM_NORTH)
        tile.round().astype(">i2").tofile(folder / f"N46E00{west}.hgt")

    east = np.linspace(-3, 3, 601)
    road = degrees(east, road_at(east))
    turn = np.linspace(0, 2 * np.pi, 120)
    east = -0.6 + 0.8 * np.cos(turn)
    shore = degrees(east, floor_at(east) + (0.24 + 0.03 * np.cos(5 * turn)) * np.sin(turn))
    island = degrees(-0.8 + 0.14 * np.cos(turn), floor_at(-0.8) + 0.07 * np.sin(turn))
    features = [feature("Valley Road", "LineString", piece)
                for piece in (road[400:], road[:201], road[200:401][::-1])]
    features += [feature("Blue Lake", "Polygon", [shore, island]),
                 feature("Old Mill", "Point", road[300])]
    text = json.dumps({"type": "FeatureCollection", "features": features})
    (folder / "map.geojson").write_text(text)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
