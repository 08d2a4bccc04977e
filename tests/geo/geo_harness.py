"""What the tests of real places share: a surface given by a formula, and files that sample it."""

import os
import unittest

from harness import BIN, ToolTest

try:
    import numpy as np
    from osgeo import gdal, ogr, osr
    gdal.UseExceptions()
except ImportError:
    np = gdal = ogr = osr = None

# With TSBM_TEST_GEO, these tests fail where they would be skipped.
needs_gdal = unittest.skipUnless(
    os.environ.get("TSBM_TEST_GEO") or (gdal and (BIN / "tsbm-geo").exists()),
    "GDAL is not installed; run TSBM_TEST_GEO=1 tools/run tests")

SECOND = 1 / 3600
RELIEF = 800


def system(name):
    crs = osr.SpatialReference()
    crs.SetFromUserInput(name)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def convert(source, target, x, y):
    points = np.column_stack([np.ravel(x), np.ravel(y)]).tolist()
    moved = np.array(osr.CoordinateTransformation(system(source), system(target))
                     .TransformPoints(points))
    return moved[:, 0].reshape(np.shape(x)), moved[:, 1].reshape(np.shape(x))


def centres(transform, cols, rows):
    col, row = np.meshgrid(np.arange(cols) + 0.5, np.arange(rows) + 0.5)
    return (transform[0] + col * transform[1] + row * transform[2],
            transform[3] + col * transform[4] + row * transform[5])


def hills(lon, lat):
    """Waves about 5 km long, which run on across the date line."""
    return 1000 + RELIEF / 2 * np.sin(np.radians(lon) * 6000 + 1) * np.cos(np.radians(lat) * 7000)


class Raster:
    """A file as GDAL reads it."""

    def __init__(self, path):
        file = gdal.Open(str(path))
        self.heights = file.ReadAsArray().astype(float)
        self.crs, self.transform = file.GetProjection(), file.GetGeoTransform()
        self.unit = file.GetRasterBand(1).GetUnitType()

    def places(self, crs="EPSG:4326"):
        return convert(self.crs, crs, *centres(self.transform, *self.heights.shape[::-1]))

    def error(self, surface=hills):
        return self.heights - surface(*self.places())


class GeoTest(ToolTest):
    def tile(self, name, west, north, cell, size, crs="EPSG:4326", surface=hills, change=None,
             void=None, unit=None, scale=1, offset=0, point=False, stated=True, options=()):
        """A file of floats whose first corner is there. `change` may alter its samples."""
        across, down = cell if isinstance(cell, tuple) else (cell, cell)
        cols, rows = size if isinstance(size, tuple) else (size, size)
        transform = [west, across, 0, north, 0, -down]
        places = centres(transform, cols, rows)
        metres = surface(*(places if crs == "EPSG:4326" else convert(crs, "EPSG:4326", *places)))
        samples = (metres - offset) / scale
        if change:
            change(samples)
        made = gdal.GetDriverByName("MEM").Create("", cols, rows, 1, gdal.GDT_Float32)
        made.SetGeoTransform(transform)
        if stated:
            made.SetSpatialRef(system(crs))
        if point:
            made.SetMetadataItem("AREA_OR_POINT", "Point")
        band = made.GetRasterBand(1)
        band.WriteArray(samples)
        if void is not None:
            band.SetNoDataValue(void)
        if unit:
            band.SetUnitType(unit)
        if (scale, offset) != (1, 0):
            band.SetScale(scale)
            band.SetOffset(offset)
        (self.dir / name).parent.mkdir(exist_ok=True)
        driver = {"asc": "AAIGrid", "png": "PNG"}.get(name[-3:], "GTiff")
        gdal.GetDriverByName(driver).CreateCopy(str(self.dir / name), made, options=list(options))
        return name

    def ground(self, line, **how):
        """Runs `tsbm ground` on the words of a line, and reads its output."""
        self.last = self.tsbm("ground", *line.split(), "-o", "ground.tif", "--json", **how)
        return Raster(self.dir / "ground.tif")

    def refusal(self, line, status=3):
        """What `tsbm` says to a line, having written nothing."""
        before = self.files()
        output = "no.tif" if line.startswith("ground") else "no.strokes"
        failed = self.tsbm(*line.split(), "-o", output, status=status)
        self.assertEqual(self.files(), before)
        return failed.err

    def is_close(self, raster, surface=hills, within=RELIEF / 1000):
        self.assertLess(np.abs(raster.error(surface)).max(), within)
