"""Elevation that GDAL writes gives the metres and the cell that GDAL reads."""

import json
import math
import shutil
import subprocess
import unittest

from ground_harness import HEIGHTS, HOLE, PLANE, GroundTest, filled

PYTHON = "/usr/bin/python3"  # The system's, for which GDAL's module is installed.
HAS_GDAL = (shutil.which("gdalinfo") and shutil.which(PYTHON)
            and subprocess.run([PYTHON, "-c", "import osgeo"], capture_output=True).returncode == 0)

# Writes each case, and prints what GDAL then reads: the cell and the heights, in metres.
WRITER = """
import json, sys
import numpy
from osgeo import gdal, osr
gdal.UseExceptions()
plane, hole, cases = json.load(sys.stdin)
UNITS = {"ft": 0.3048, "foot": 0.3048, "US survey foot": 1200 / 3937, "metre": 1}
read = {}
for name, case in cases.items():
    gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", case.get("mask"))
    kind = gdal.GetDataTypeByName(case.get("type", "Float32"))
    made = gdal.GetDriverByName("MEM").Create("", 32, 24, 1 + ("alpha" in case), kind)
    system = osr.SpatialReference()
    system.SetFromUserInput(case.get("crs", "EPSG:32632"))
    made.SetSpatialRef(system)
    made.SetGeoTransform(case.get("transform", [400000, 10, 0, 5100000, 0, -10]))
    band = made.GetRasterBand(1)
    valid = numpy.full((24, 32), 255)
    for col, row in hole if {"mask", "alpha", "void"} & set(case) else []:
        valid[row, col] = 0
    band.WriteArray(numpy.array(plane) * (valid > 0))
    if "unit" in case:
        band.SetUnitType(case["unit"])
        band.SetScale(0.5)
        band.SetOffset(40)
    if "void" in case:
        band.SetNoDataValue(0)
    if "alpha" in case:
        made.GetRasterBand(2).WriteArray(valid)
    if "mask" in case:
        made.CreateMaskBand(gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(valid)
    driver = gdal.GetDriverByName("AAIGrid" if name.endswith(".asc") else "GTiff")
    driver.CreateCopy(name, made, options=case.get("options", [])).FlushCache()
    file = gdal.Open(name)
    band, across = file.GetRasterBand(1), file.GetSpatialRef().GetLinearUnits()
    metres = ((band.ReadAsArray().astype(float) * (band.GetScale() or 1) + (band.GetOffset() or 0))
              * UNITS.get(band.GetUnitType(), across))
    voids = [[int(x), int(y)] for y, x in numpy.argwhere(band.GetMaskBand().ReadAsArray() == 0)]
    read[name] = [file.GetGeoTransform()[1] * across, metres.tolist(), voids]
print(json.dumps(read))
"""


@unittest.skipUnless(HAS_GDAL, "gdal-bin and python3-gdal are not installed")
class Gdal(GroundTest):
    def made(self, cases):
        return self.call(PYTHON, "-c", WRITER, stdin=json.dumps([PLANE, HOLE, cases])).json

    def test_units_voids_and_depths(self):
        cases = {
            "band.tif": {"unit": "ft"},
            "state-plane.tif": {"crs": "EPSG:2227"},
            "compound.tif": {"crs": "EPSG:2227+6360"},
            "feet-up.tif": {"crs": "EPSG:32610+6360"},
            "metres-up.tif": {"crs": "EPSG:2222+5703"},
            "british.tif": {"crs": "EPSG:27700+5701"},
            "custom.tif": {"crs": "+proj=utm +zone=10 +units=ft"},
            "beside.tif": {"crs": "EPSG:2227+5703", "unit": "ft", "options": ["PROFILE=BASELINE"]},
            "grid.asc": {"crs": "EPSG:2227", "void": 1},
            "unit.asc": {"unit": "ft"},
            "inner.tif": {"mask": "YES", "type": "UInt16",
                          "options": ["TILED=YES", "COMPRESS=LZW"]},
            "outer.tif": {"mask": "NO"},
            "alpha.tif": {"alpha": 1, "type": "UInt16", "options": ["ALPHA=YES"]},
        }
        for bits in 11, 15, 20, 24:
            for order in "LITTLE", "BIG":
                cases[f"{bits}-{order}.tif"] = {"type": "UInt16" if bits < 16 else "UInt32",
                                                "options": [f"NBITS={bits}", f"ENDIANNESS={order}"]}
        for name, (cell, metres, voids) in self.made(cases).items():
            with self.subTest(name):
                self.assertEqual(len(voids), 9 * bool({"mask", "alpha", "void"} & set(cases[name])))
                self.gives(filled(metres, [tuple(void) for void in voids]), name,
                           strokes=f"cell {cell:.3f}m\n{HEIGHTS}")

    def test_the_cell_of_web_mercator_is_on_the_ground(self):
        self.made({"web.tif": {"crs": "EPSG:3857", "transform": [0, 10, 0, 8399857.9, 0, -10]}})
        self.has_cell("web.tif", 10 * math.cos(math.radians(60)))
