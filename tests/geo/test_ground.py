"""tsbm ground, against a surface that a formula gives."""

import gzip
import shlex
import sys
import zipfile

from geo_harness import SECOND, GeoTest, Raster, convert, gdal, hills, needs_gdal, np
from harness import BIN

UTM = "EPSG:32632"
FOOT = 0.3048


@needs_gdal
class Joining(GeoTest):
    def has_no_seam(self, raster):
        """No post's error stands out from that of its neighbours."""
        self.is_close(raster)
        for axis in 0, 1:
            self.assertLess(np.abs(np.diff(raster.error(), 2, axis)).max(), 0.25)

    def test_tiles_that_meet_or_overlap(self):
        self.tile("a.tif", 8 - 150 * SECOND, 46.53, SECOND, (150, 200))
        self.tile("b.tif", 8, 46.53, SECOND, (150, 100), point=True)
        self.tile("c.tif", 8 - SECOND, 46.53 - 90 * SECOND, SECOND, (150, 110))
        raster = self.ground("a.tif b.tif c.tif --centre 46.5,8 --size 2kmx1.5km --cell 10m")
        self.has_no_seam(raster)
        self.assertEqual(self.last.json, {
            "output": "ground.tif", "width": 201, "height": 151, "cell_m": 10, "voids": 0,
            "min_m": round(raster.heights.min(), 3), "max_m": round(raster.heights.max(), 3),
            "crs": self.last.json["crs"]})
        self.assertEqual(raster.unit, "metre")
        # A post on the centre, north up, and true to scale by the ellipsoid's radii there.
        lon, lat = raster.places()
        np.testing.assert_allclose([lon[75, 100], lat[75, 100], lon[0, 100]], [8, 46.5, 8], 1e-9)
        self.assertAlmostEqual((lat[0, 100] - lat[-1, 100]) * 111161.1, 1500, delta=0.1)
        self.assertAlmostEqual((lon[75, -1] - lon[75, 0]) * 76762.8, 2000, delta=0.1)

    def test_tiles_of_two_resolutions_as_copernicus_has_at_50_degrees(self):
        self.tile("s.tif", 8 - SECOND / 2, 50 + SECOND / 2, SECOND, (300, 100), point=True)
        self.tile("n.tif", 8 - 0.75 * SECOND, 50 + 100.5 * SECOND, (1.5 * SECOND, SECOND),
                  (200, 100), point=True)
        self.has_no_seam(self.ground("s.tif n.tif --centre 50,8.04 --size 2km --cell 10m"))
        self.is_close(self.ground("s.tif n.tif --centre 50,8.04 --size 4km --cell 70m"))

    def test_the_finer_input_wins_and_the_coarser_bends_to_meet_it(self):
        self.tile("wide.tif", 7.95, 46.53, SECOND, (360, 220), surface=lambda *at: hills(*at) + 6)
        self.tile("lidar.tif", 423000, 5150300, 5, 120, crs=UTM)
        raster = self.ground("lidar.tif wide.tif --centre 46.5,8 --size 2km --cell 10m")
        error = raster.error()
        east, north = raster.places(UTM)
        beyond = np.maximum(abs(east - 423300), abs(north - 5150000)) - 300
        self.assertLess(np.abs(error[beyond < -10]).max(), 0.1)
        self.assertLess(np.abs(error[beyond > 300] - 6).max(), 0.2)
        self.assertLess(max(np.abs(np.diff(error, 1, axis)).max() for axis in (0, 1)), 1.2)

    def test_two_surveys_on_the_same_posts_meet_with_no_step(self):
        self.tile("old.tif", 423000, 5150300, 10, (60, 40), UTM, lambda *at: hills(*at) + 6)
        self.tile("new.tif", 423300, 5150300, 10, (60, 40), UTM)
        error = self.ground("old.tif new.tif --cell 10m").error()
        np.testing.assert_allclose(error[:, [0, 20, 30, 89]], [[6, 6, 0, 0]] * 40, atol=0.01)
        self.assertLess(np.abs(np.diff(error)).max(), 1)

    def test_a_cliff_gains_no_trench_and_no_lip(self):
        self.tile("cliff.tif", 7.97, 46.52, SECOND, (220, 150),
                  surface=lambda lon, lat: np.where(lon - 8 > (lat - 46.5) / 2, 120.0, 0.0))
        for cell in 7, 25, 70:
            heights = self.ground(f"cliff.tif --centre 46.5,8 --size 1km --cell {cell}m").heights
            np.testing.assert_allclose([heights.min(), heights.max()], [0, 120], atol=1e-3)
            self.assertTrue(((heights > 20) & (heights < 100)).any())

    def test_a_slope_at_the_rim_does_not_run_on_below_the_sea(self):
        # A hill whose foot meets the sea just inside the file's east edge.
        self.tile("coast.tif", 7.97, 46.52, 10 * SECOND, 30, surface=lambda lon, lat: np.maximum(
            np.minimum((8.0522 - lon) * 40000, (lon - 7.99) * 40000), 0))
        self.assertGreater(self.ground("coast.tif --cell 20m").heights.min(), -1e-3)

    def test_the_date_line_in_the_south(self):
        self.tile("west.tif", 180 - 150 * SECOND, -16.48, SECOND, 150)
        self.tile("east.tif", -180, -16.48, SECOND, 150)
        self.has_no_seam(self.ground("west.tif east.tif --centre -16.5,-179.999 --size 2km "
                                     "--cell 10m"))
        self.assertEqual(self.ground("west.tif east.tif --cell 100m").heights.shape, (46, 89))
        refusal = self.refusal("ground west.tif east.tif --centre 5S,170E --size 1km --cell 9m")
        self.assertIn("longitudes 179.958 to -179.958", refusal)

    def test_a_grid_of_the_whole_globe_has_no_edge(self):
        def swell(lon, lat):
            return 400 * np.sin(np.radians(lon) * 8) + lat
        for west, edge in (-180, 180), (0, 0):
            self.tile("globe.tif", west, 90, 1, (360, 180), surface=swell)
            raster = self.ground(f"globe.tif --centre 40,{edge} --size 400km --cell 9km")
            self.is_close(raster, swell)
        self.assertIn("choose a part", self.refusal("ground globe.tif --cell 9km"))

    def test_poles(self):
        def tilted(lon, lat):
            return 2800 + 9000 * (90 + lat) * np.sin(np.radians(lon))
        self.tile("polar.tif", -2000, 2000, 40, 100, crs="EPSG:3031", surface=tilted)
        self.is_close(self.ground("polar.tif --centre -90,0 --size 2km --cell 25m"), tilted, 0.1)
        self.tile("cap.tif", -180, -89.9, (1, 0.001), (360, 100))
        self.assertIn("pole", self.refusal("ground cap.tif --centre -90,0 --size 2km --cell 9m"))

    def test_blocks_leave_no_seam(self):
        self.tile("a.tif", 7.95, 46.53, SECOND, (360, 220))
        self.ground("a.tif --centre 46.5,8 --size 3km --cell 2m")
        self.assertLess(np.abs(np.diff(Raster(self.dir / "ground.tif").heights, 2, 0)).max(), 0.03)


@needs_gdal
class Resampling(GeoTest):
    def test_by_default_it_covers_the_inputs(self):
        source = Raster(self.dir / self.tile("utm.tif", 423000, 5150300, 10, (64, 48), crs=UTM))
        same = self.ground("utm.tif --cell 10m")
        self.assertEqual((self.last.json["crs"], same.transform), (UTM, source.transform))
        np.testing.assert_allclose(same.heights, source.heights, atol=1e-3)

        # Turning this leaves corners with no data, which must not become cliffs.
        self.tile("degrees.tif", 20, 70, (30 * SECOND, SECOND), (240, 200),
                  surface=lambda lon, lat: 3000 * (lat - 69.9) + 100 * (lon - 20))
        raster = self.ground("degrees.tif --cell 200m")
        lon, lat = raster.places()
        self.assertTrue(lon.min() < 20.005 and lon.max() > 21.995 and lat.max() > 69.998)
        self.assertGreater(self.last.json["voids"], 500)
        self.assertLess(np.abs(np.diff(raster.heights, 1, 0)).max(), 12)

    def test_going_coarser_averages(self):
        def stripes(samples):
            samples[::2] += 50
            samples[1::2] -= 50
        self.tile("fine.tif", 423000, 5150300, 2, 240, crs=UTM, change=stripes)
        self.is_close(self.ground("fine.tif --cell 12m"))

    def test_units_scale_and_offset(self):
        def feet(*at):
            return hills(*at) / FOOT
        x, y = (float(v) for v in convert("EPSG:4326", "EPSG:2227", -122.01, 37.51))
        plane = {"west": x, "north": y, "cell": 60, "size": 120}
        degrees = {"west": -122.01, "north": 37.51, "cell": SECOND, "size": 80}
        cases = [
            ({**plane, "crs": "EPSG:2227", "surface": feet}, "", "taken as feet"),
            ({**plane, "crs": "EPSG:2227+5703"}, "", ""),
            ({**plane, "crs": "EPSG:2227"}, "--height-unit m", ""),
            ({**degrees, "crs": "EPSG:4269+6360", "surface": feet}, "", "in feet"),
            ({**degrees, "unit": "ft", "surface": feet, "scale": 0.1, "offset": -4}, "", "in feet"),
        ]
        for tile, flags, note in cases:
            with self.subTest(tile):
                self.tile("a.tif", **tile)
                self.is_close(self.ground(f"a.tif --centre 37.5,-122 --size 1km --cell 9m {flags}"))
                self.assertIn(note, self.last.err)
                self.assertEqual(bool(note), bool(self.last.err))

    def test_archives_folders_and_pipes(self):
        lon, lat = np.meshgrid(np.linspace(-71, -70, 1201), np.linspace(-33, -34, 1201))

        def plane(x, y):
            return 1200 * (x + 71) + 2400 * (y + 34)
        tile = plane(lon, lat).round().astype(">i2").tobytes()
        self.write("S34W071.hgt.gz", gzip.compress(tile, 1))
        self.tile("x_num.tif", -70.6, -33.4, SECOND, 720)
        with zipfile.ZipFile(self.write("tiles/download.zip", b""), "w") as archive:
            archive.writestr("data/S34W071.hgt", tile)
            archive.writestr("README.txt", "1 2 3\n2 2 3\n")
            archive.write(self.dir / "x_num.tif", "data/x_num.tif")
        before = self.files()
        place = "--centre -33.5,-70.5 --size 2km --cell 40m"
        for name in "S34W071.hgt.gz", "tiles":
            self.is_close(self.ground(f"{name} {place}"), plane, 0.01)
        self.assertIn("x_num.tif: left out", self.last.err)
        self.assertEqual(self.files(), sorted(before + ["ground.tif"]))
        piped = self.tsbm("ground", "-", "--cell", "40m", "-o", "-", stdin=self.read("ground.tif"))
        self.is_close(Raster(self.write("piped.tif", piped.raw)), plane, 0.01)

    def test_spikes_go_and_summits_stay(self):
        def spiky(samples):
            row, col = np.indices(samples.shape)
            samples[:] = 900 - 8 * np.hypot(row - 20, col - 20)
            samples[[5, 30, 0], [9, 31, 12]] += [70, -90, 200]
        wanted = Raster(self.dir / self.tile("a.tif", 423000, 5150300, 10, 41, UTM, change=spiky))
        change = self.ground("a.tif --cell 10m --despike").heights - wanted.heights
        self.assertEqual(np.argwhere(abs(change) > 0.01).tolist(), [[0, 12], [5, 9], [30, 31]])
        np.testing.assert_allclose(change[[5, 30, 0], [9, 31, 12]], [-70, 90, -200], atol=5)
        self.assertIn("3 spikes", self.last.err)

    def test_memory_does_not_grow_with_what_lies_outside(self):
        def peak(side):
            file = gdal.GetDriverByName("GTiff").Create(
                str(self.dir / "big.tif"), side, side, 1, gdal.GDT_Float32, ["SPARSE_OK=YES"])
            file.SetGeoTransform([500000 - side / 2, 1, 0, side / 2, 0, -1])
            del file
            measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                       "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
            words = f"big.tif --input-crs {UTM} --centre 0,9 --size 400m --cell 2m -o out.tif"
            return int(self.call(sys.executable, "-c", measure, BIN / "tsbm", "ground",
                                 *words.split()).out.split()[-1])
        self.assertLess(peak(10000), 1.2 * peak(1000))


@needs_gdal
class Voids(GeoTest):
    def test_a_slope_runs_on_through_holes_declared_or_not(self):
        def slope(lon, lat):
            return 500 + 9000 * (lon - 8) + 7000 * (lat - 46.5)

        def holes(samples):
            samples[80:120, 150:200] = -1
            samples[130:133, 140:143] = -32768
            samples[90, 210] = np.nan
        self.tile("a.tif", 7.95, 46.53, SECOND, (360, 220), surface=slope, change=holes, void=-1)
        self.is_close(self.ground("a.tif --centre 46.5,8 --size 3km --cell 10m"), slope, 0.3)
        self.assertAlmostEqual(self.last.json["voids"], 2010 * 21.3 * 30.9 / 100, delta=150)
        # A place whose edge cuts through the hole does not make sea of it.
        cut = self.ground("a.tif --centre 46.5,8.01 --size 2km --cell 20m")
        self.assertNotIn("sea", self.last.err)
        self.is_close(cut, slope, 60)
        self.assertIn("only voids",
                      self.refusal("ground a.tif --centre 46.502,8 --size 200m --cell 20m"))

    def test_the_sea(self):
        def coast(samples):
            samples[:] = 3 + np.arange(60) * 2
            samples[:20] = -9999
            samples[58:, 30] = -9999  # Too narrow for sea, however fine the cell is.
        self.tile("a.tif", 499700, 300, 10, 60, crs=UTM, change=coast)
        whole = self.ground("a.tif --cell 1m").heights
        self.assertEqual((whole[:200].min(), whole[:200].max(), whole.min()), (3, 3, 3))
        self.assertAlmostEqual(whole[-1, 305], 63, delta=1)
        part = "a.tif --cell 10m --centre 0,9 --size 500m"
        self.assertLess(self.ground(part).heights[0].max(), 15)
        self.assertEqual(set(self.ground(part + " --voids -5m").heights[0]), {-5})
        self.assertGreater(self.ground(part + " --voids nearest").heights[0].min(), 30)

    def test_a_missing_tile_is_ocean_only_if_sea_borders_it(self):
        def island(lon, lat):
            return np.maximum(0, 900 - 4000 * np.hypot(lon - 8.7, lat - 46.5)) - 20 * (lon < 8.6)
        self.tile("island.tif", 8, 47, 1 / 200, 200, surface=island)
        self.tile("land.tif", 8, 47, 1 / 200, 200)
        place = "--centre 46.5,8.9 --size 60km --cell 400m"
        self.assertEqual(set(self.ground(f"island.tif {place}").heights[:, -1]), {0})
        self.assertIn("ocean tiles", self.last.err)
        refusal = self.refusal(f"ground land.tif {place}")
        self.assertRegex(refusal, "3.% of the .*cover latitudes 46 to 47 and longitudes 8 to 9")
        self.assertEqual(set(self.ground(f"land.tif {place} --voids 2m").heights[:, -1]), {2})


@needs_gdal
class Refusals(GeoTest):
    def test_each_names_its_cause(self):
        self.tile("a.tif", 8, 47, 1 / 50, 50)
        self.tile("bare.asc", 423000, 5150300, 10, 20, crs=UTM, stated=False)
        self.write("cut.tif", self.read("a.tif")[:5000])
        gdal.Translate(str(self.dir / "photo.tif"), str(self.dir / "a.tif"),
                       options="-b 1 -b 1 -b 1 -ot Byte -co PHOTOMETRIC=RGB")
        header = "ncols 3000\nnrows 2\nxllcorner 423000\nyllcorner 5150000\ncellsize 1\n"
        self.write("commas.asc", header + "998.5 " * 2000 + "1,200 " + "998.5 " * 3999)
        self.write("cut.asc", header + "1300.25 " * 5999 + "13")
        gone = self.dir / self.tile("gone.tif", 8, 47, 1e-3, 9)
        gdal.BuildVRT(str(self.dir / "a.vrt"), [str(gone)])
        gone.unlink()
        cases = {
            "a.vrt": "gone.tif",
            "a.tif --centre 8.5,46.5 --size 1km": "swapped; give --centre 46.5,8.5",
            "a.tif --centre 46.5,8.5 --size 200km": "20001x20001 posts, past the limit",
            "a.tif --centre 46.5,8.5 --size 1km --crs EPSG:3857": "% wrong",
            "bare.asc": "bare.asc: it has no coordinate system",
            "cut.tif --centre 46.1,8.5 --size 1km": "cut.tif: cannot read it",
            "photo.tif": "colour picture",
            f"commas.asc --input-crs {UTM}": "may mark thousands",
            f"cut.asc --input-crs {UTM}": "cut short",
        }
        for words, cause in cases.items():
            self.assertIn(cause, self.refusal(f"ground {words} --cell 10m"))
        usage = {"--centre 151.2,-33.9 --size 1km": "give -33.9,151.2", "--size 1km": "together",
                 "--cell 30": "30m", "--crs EPSG:2227": "not in metres"}
        for words, cause in usage.items():
            self.assertIn(cause, self.refusal(f"ground a.tif --cell 1km {words}", status=2))
        self.assertIn("No such file", self.refusal("ground none.tif --cell 1m", status=4))
        self.is_close(self.ground(f"bare.asc --cell 5m --input-crs {UTM} --crs EPSG:25832"))
        self.assertEqual(self.last.json["crs"], "EPSG:25832")

    def test_only_its_own_output_is_replaced(self):
        self.tile("a.tif", 8, 47, 1 / 50, 50)
        self.ground("a.tif --cell 2km")
        self.ground("a.tif --cell 3km")
        self.tsbm("ground", "ground.tif", "--cell", "5km", "-o", "ground.tif", status=4)
        self.tsbm("ground", "ground.tif", "--cell", "5km", "-o", "a.tif", status=4)

    def test_the_command_that_sculpt_advises_works(self):
        self.tile("a.tif", 8, 46.5, SECOND, 40)
        self.write("s.strokes", "heights 0m 2000m\n")
        refusal = self.tsbm("sculpt", "s.strokes", "--heightmap", "a.tif", "-o", "h.png", status=3)
        self.write("s.strokes", self.call(*shlex.split(refusal.err.split("'")[1])).out)
        self.tsbm("sculpt", "s.strokes", "--heightmap", "square.tif", "-o", "h.tif")
        np.testing.assert_allclose(Raster(self.dir / "h.tif").heights,
                                   Raster(self.dir / "square.tif").heights, atol=0.001)
