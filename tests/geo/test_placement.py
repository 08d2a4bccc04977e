"""What sculpt writes lies where its heightmap did, as GDAL reads both."""

from geo_harness import SECOND, GeoTest, Raster, convert, hills, needs_gdal, np, system

UTM = "EPSG:32632"
HEIGHTS = "heights 0m 2000m\n"


@needs_gdal
class Placement(GeoTest):
    def sculpt(self, line, strokes=HEIGHTS, output="out.tif"):
        self.write("s.strokes", strokes)
        self.tsbm("sculpt", "s.strokes", "--heightmap", *line.split(), "-o", output, "--force")

    def is_in_place(self, name="out.tif", surface=hills, part=...):
        """Half a cell off, these hills would be metres wrong."""
        raster = Raster(self.dir / name)
        self.assertLess(np.abs(raster.error(surface)[part]).max(), 0.01)
        self.assertEqual(raster.unit, "metre")
        return raster

    def test_through_every_way_of_cutting(self):
        self.tile("a.tif", 423000, 5150300, 30, (70, 50), UTM)
        moved = HEIGHTS + "bounds -13,21,60x41\n"
        for flip in "", "--flip-y":
            for flags, strokes in (("", HEIGHTS), ("--region 7,9,20x15", HEIGHTS),
                                   ("--crop 3,5,60x41 --region -4,30,20x15", moved),
                                   ("--crop 3,5,60x41 --draft 4", moved)):
                with self.subTest(f"{flags} {flip}"):
                    self.sculpt(f"a.tif {flags} {flip}", strokes)
                    # The rim of a draft may lie beyond the heightmap.
                    raster = self.is_in_place(part=np.s_[1:-1, 1:-1])
                    self.assertLess(raster.transform[5], 0)
            self.sculpt(f"a.tif --tiles 33 {flip}", output="t{x}_{y}.tif")
            self.is_in_place("t1_0.tif")
            self.is_in_place("t2_1.tif", part=np.s_[:18, :6])  # The rest is padding.

    def test_gdalinfo_places_a_tile(self):
        self.tile("a.tif", 423000, 5150300, 30, 65, UTM)
        self.sculpt("a.tif --tiles 33", output="t{x}_{y}.tif")
        info = self.call("gdalinfo", "t1_1.tif").out
        self.assertRegex(info, r"Upper Left +\( *423960.000, *5149340.000\)")
        self.assertIn('ID["EPSG",32632]', info)

    def test_from_every_kind_of_heightmap(self):
        place = {"west": 423000, "north": 5150300, "cell": 30, "size": (30, 20), "crs": UTM}
        self.tile("point.tif", **place, point=True)
        self.tile("grid.asc", **place)
        self.tile("beside.tif", **place, options=["PROFILE=BASELINE"])
        self.tile("world.tif", **place, stated=False, options=["PROFILE=BASELINE", "TFW=YES"])
        (self.dir / "world.tif.aux.xml").unlink(missing_ok=True)
        self.write("world.prj", system(UTM).ExportToPrettyWkt())
        self.tile("turned.tif", **{**place, "cell": (-30, -30)})
        self.tile("feet.tif", 6120000, 2010000, 100, 20, "EPSG:2227+6360",
                  lambda *at: hills(*at) * 3937 / 1200)
        self.tile("degrees.tif", 8, 46.5, SECOND, 20)
        self.ground("degrees.tif --centre 46.497,8.003 --size 200m --cell 20m")
        for name in ("point.tif", "grid.asc", "beside.tif", "world.tif", "turned.tif", "feet.tif",
                     "ground.tif"):
            with self.subTest(name):
                self.sculpt(name)
                first = Raster(self.dir / "out.tif")
                self.is_close(first, within=0.05)
                # Our own output is a heightmap with the same place and units.
                (self.dir / "out.tif").replace(self.dir / "again.tif")
                self.sculpt("again.tif")
                again = Raster(self.dir / "out.tif")
                np.testing.assert_allclose(again.places(), first.places(), atol=1e-9)
                np.testing.assert_allclose(again.heights, first.heights, atol=1e-3)

        self.write("S34W071.hgt", bytes(2 * 1201 * 1201))
        self.sculpt("S34W071.hgt --allow cell --crop 600,300,3x3", "cell 90m\n" + HEIGHTS)
        np.testing.assert_allclose([at[0, 0] for at in Raster(self.dir / "out.tif").places()],
                                   [-70.5, -33.25])

    def test_a_layer_has_a_place_and_no_unit(self):
        self.tile("a.tif", 423000, 5150300, 30, 9, UTM)
        self.sculpt("a.tif --layer rock", HEIGHTS + "brush layer=rock amount=50%\narea all\n")
        layer = Raster(self.dir / "out.tif")
        self.assertEqual((layer.transform, layer.unit), ((423000, 30, 0, 5150300, 0, -30), ""))

    def test_probe(self):
        self.tile("a.tif", 423000, 5150300, 30, (70, 50), UTM)
        self.write("s.strokes", HEIGHTS + "bounds 10,20,60x41\n")
        words = "probe", "s.strokes", "--heightmap", "a.tif", "--crop", "3,5,60x41", "360m,690m"
        record = self.tsbm(*words, "--json").json
        self.assertEqual((record["easting"], record["northing"]), (423165, 5150045))
        flipped = self.tsbm(*words, "--flip-y", "--json").json
        place = convert(UTM, "EPSG:4326", flipped["easting"], flipped["northing"])
        self.assertAlmostEqual(flipped["height_m"], hills(*place), delta=0.01)
