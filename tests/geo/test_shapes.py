"""tsbm shapes: where shapes land, how they are joined and named, and that they always parse."""

import json
import zipfile

from geo_harness import GeoTest, Raster, convert, gdal, needs_gdal, np

CELL = 10


def distance(points, line):
    """From each point to a line."""
    a, step = line[:-1], np.diff(line, axis=0)
    to = points[:, None] - a
    along = np.clip((to * step).sum(2) / (step * step).sum(1), 0, 1)
    return np.linalg.norm(to - along[..., None] * step, axis=2).min(1)


def square(left, top, side):
    return [(left, top), (left + side, top), (left + side, top + side), (left, top + side),
            (left, top)]


@needs_gdal
class Shapes(GeoTest):
    def setUp(self):
        super().setUp()
        self.centre_on(46.5, 8)

    def centre_on(self, lat, lon):
        """A level ground of 201 posts, whose first is 1 km west and north of the place."""
        self.crs = f"+proj=tmerc +lat_0={lat} +lon_0={lon} +datum=WGS84"
        self.tile("ground.tif", -1005, 1005, CELL, 201, self.crs, surface=lambda x, y: 0 * x)

    def placed(self, metres, crs="EPSG:4326"):
        x, y = np.transpose(metres)
        return np.column_stack(convert(self.crs, crs, x - 1000.0, 1000.0 - y)).tolist()

    def line(self, name, metres, **how):
        return name, "LineString", self.placed(metres, **how)

    def polygon(self, name, *rings):
        return name, "Polygon", [self.placed(ring) for ring in rings]

    def geojson(self, *features, file="map.geojson"):
        self.write(file, json.dumps({"type": "FeatureCollection", "features": [
            {"type": "Feature", "properties": {"name": name, "kind": "Any Kind"},
             "geometry": {"type": kind, "coordinates": points}}
            for name, kind, points in features]}))
        return file

    def shapes(self, *words):
        """Each name's parts. A closed part ends on its first point."""
        self.last = self.tsbm("shapes", *words, "--on", "ground.tif", "-o", "s.strokes", "--json")
        found = {}
        for text in self.read("s.strokes").decode().replace("\\\n", "").split("\n")[1:-1]:
            _, name, *words = text.split()
            points = [[float(n[:-1]) for n in word.split(",")] for word in words if "," in word]
            found.setdefault(name, []).append(np.array(points + points[:"closed=yes" in words]))
        self.assertEqual(self.last.json, {"output": "s.strokes", "shapes": list(found)})
        return found

    def sculpted(self, edits):
        self.write("use.strokes", f"heights -10m 10m\ninclude s.strokes\n{edits}\n")
        self.tsbm("sculpt", "use.strokes", "--heightmap", "ground.tif", "-o", "out.tif")
        return Raster(self.dir / "out.tif").heights.round(2)

    def follows(self, part, metres):
        metres = np.array(metres, float)
        self.assertLess(distance(metres, part).max(), CELL / 4 + 0.02)
        self.assertLess(np.abs(part[[0, -1]] - metres[[0, -1]]).max(), 0.02)

    def test_every_format(self):
        way = [(100, 200), (900, 1500), (1800, 300)]
        self.geojson(self.line("Way", way))
        source = str(self.dir / "map.geojson")
        for name, options in {"a.gpx": "-dsco GPX_USE_EXTENSIONS=YES -nlt MULTILINESTRING",
                              "a.kml": "-f KML", "a.shp": "-t_srs EPSG:2056",
                              "a.gpkg": "-t_srs EPSG:3857", "a.gml": "-f GML"}.items():
            gdal.VectorTranslate(str(self.dir / name), source, options=options)
        (self.dir / "a.xsd").unlink()
        with zipfile.ZipFile(self.dir / "a.zip", "w") as archive:
            for ending in "shp", "shx", "dbf", "prj":
                archive.write(self.dir / f"a.{ending}", f"roads/a.{ending}")
        nodes = "".join(f'<node id="{3 - i}" lon="{x:.7f}" lat="{y:.7f}"/>'
                        for i, (x, y) in enumerate(self.placed(way)))
        self.write("a.osm", f'<?xml version="1.0"?><osm version="0.6">{nodes}<way id="1">'
                   '<nd ref="3"/><nd ref="2"/><nd ref="1"/><tag k="name" v="Way"/>'
                   '<tag k="highway" v="path"/><tag k="ref" v="B 12"/></way></osm>')
        before = self.files()
        for name in "map.geojson", "a.gpx", "a.kml", "a.zip", "a.gpkg", "a.gml", "a.osm":
            with self.subTest(name):
                (part,) = self.shapes(name)["way"]
                self.follows(part, way)
                self.assertEqual((len(part), self.last.err), (3, ""))
        self.assertEqual(self.files(), sorted(before + ["s.strokes"]))
        self.assertEqual(list(self.shapes("a.osm", "--name", "ref")), ["b-12"])
        heights = self.sculpted("brush half-side=4m falloff=none amount=1m\npath @b-12")
        self.assertEqual(heights[[20, 150, 30, 21], [10, 90, 180, 9]].tolist(), [1, 1, 1, 0])

    def test_pieces_are_joined_straight_through_junctions(self):
        main = [(100, 500), (500, 520), (900, 500), (1300, 560), (1900, 500)]
        spur = [(900, 500), (900, 1200)]
        ring = square(200, 1400, 300)
        pieces = [main[2:4], spur, main[1::-1], main[3:], main[1:3], main[1:3], ring[2:], ring[:3]]
        parts = self.shapes(self.geojson(*(self.line("A1", piece) for piece in pieces)))["a1"]
        self.assertEqual([len(part) for part in parts], [5, 5, 2])
        self.follows(parts[0], main)
        self.assertEqual(parts[1][0].tolist(), parts[1][-1].tolist())
        self.follows(parts[2], spur)

    def test_a_long_track_that_crosses_itself_is_thinned_and_stays_whole(self):
        turn = np.linspace(0, 39, 20000)
        track = 1000 + 800 * np.column_stack([np.sin(turn), np.sin(1.3 * turn)])
        (part,) = self.shapes(self.geojson(self.line("lap", track)))["lap"]
        self.assertLess(len(part), 400)
        self.follows(part, [*track[::37], track[-1]])
        self.sculpted("brush half-side=4m mode=set amount=ground\npath grade=5% @lap")

    def test_holes_overlaps_and_the_margin(self):
        bow = [(1205, 105), (1605, 505), (1605, 105), (1205, 505), (1205, 105)]
        found = self.shapes(self.geojson(
            self.polygon("lake", square(105, 105, 600), square(305, 305, 100)),
            self.polygon("lake", square(605, 605, 300)), self.polygon("lake", bow),
            ("land", "Polygon", [[(-180, -90), (180, -90), (180, 90), (-180, 90), (-180, -90)]]),
            self.line("lake", [(-9000, 1500), (1000, 1500), (1000, 9000)]),
            self.line("far", [(9000, 0), (9000, 50)]), ("mill", "Point", [8, 46.5])))
        self.assertEqual(list(found), ["lake", "lake-area", "land"])
        self.assertIn("left out 1 point", self.last.err)
        np.testing.assert_allclose(found["lake"][0], [(-200, 1500), (1000, 1500), (1000, 2200)],
                                   atol=2.5)
        heights = self.sculpted("brush amount=1m\narea @land\narea @lake-area")
        self.assertEqual(heights.min(), 1)
        self.assertEqual((heights[:, :100] == 2).sum(), 60 * 60 - 100 + 30 * 30 - 100)
        self.assertEqual(heights[30, [125, 155]].tolist(), [2, 2])

    def test_untidy_files(self):
        way = self.placed([(100, 200), (900, 1500)])
        self.geojson(("open", "Polygon", [[(7.9, 46.4), (8.2, 46.4), (7.9, 46.7)]]),
                     ("way", "MultiLineString", [[(7, 46.5)], way]))
        self.assertEqual(list(self.shapes("map.geojson")), ["open", "way"])
        points = "".join(f'<trkpt lon="{x}" lat="{y}"/>' for x, y in way)
        self.write("run.gpx", '<gpx version="1.1"><trk><trkseg><trkpt lon="9" lat="47"/></trkseg>'
                   f'<trkseg/><trkseg>{points}</trkseg></trk></gpx>')
        self.assertEqual(len(self.shapes("run.gpx")["run"]), 1)

    def test_a_damaged_coordinate_loses_nothing_in_silence(self):
        way = self.placed([(100, 200), (900, 1500)])
        self.geojson(("nan", "LineString", [[float("nan"), 46.5], *way]),
                     ("null", "LineString", [[None, 46.5], *way]))
        self.follows(self.shapes("map.geojson")["nan"][0], [(100, 200), (900, 1500)])
        self.assertIn("left out 1 feature whose coordinates", self.last.err)

    def test_the_date_line(self):
        self.centre_on(-16.5, 180)
        way = [(100, 200), (1900, 900)]
        halves = [[[(side * x, y) for x, y in square(179.995, -16.505, 0.005)]] for side in (1, -1)]
        found = self.shapes(self.geojson(self.line("way", way), ("isle", "MultiPolygon", halves)))
        self.follows(*found["way"], way)
        self.assertEqual(len(found["isle"]), 1)
        self.assertAlmostEqual(np.ptp(found["isle"][0][:, 0]), 1068, delta=2)

    def test_names(self):
        names = {"Rue de l’Église": "rue-de-l-église", "УЛИЦА  Мира": "улица-мира",
                 "富士山・五合目": "富士山-五合目", "राष्ट्रीय मार्ग": "राष्ट्रीय-मार्ग", "🌲": "🌲",
                 'a"\nbrush #x=1,@y\\': "a-brush-x-1-y", "zero\u200bwidth\u202e": "zerowidth",
                 None: "my-map", " ?! ": "my-map", "x" * 5000: "x" * 200}
        file = self.geojson(*(self.line(name, [(10, 50 * i), (900, 50 * i)])
                              for i, name in enumerate(names)), file="My Map.geojson")
        found = self.shapes(file)
        self.assertEqual(set(found), set(names.values()))
        self.assertEqual(len(found["my-map"]), 2)
        paths = "".join(f"path @{name}\n" for name in found)
        heights = self.sculpted("brush half-side=4m falloff=none amount=1m\n" + paths)
        self.assertEqual(heights[:, 40].sum(), len(names))
        self.assertEqual(list(self.shapes(file, "--name", "KIND")), ["any-kind"])

    def test_refusals_and_the_flags_that_settle_them(self):
        way = [(100, 200), (900, 1500)]
        self.geojson(self.line("way", way))
        self.geojson(("way", "LineString", [at[::-1] for at in self.placed(way)]), file="yx.json")
        self.geojson(self.line("way", way, crs="EPSG:32632"), file="utm.json")
        self.geojson(("way", "LineString", [(20, 60), (21, 61)]), file="far.json")
        self.geojson(("mill", "Point", [8, 46.5]), file="point.json")
        gdal.VectorTranslate(str(self.dir / "bare.shp"), str(self.dir / "map.geojson"))
        (self.dir / "bare.prj").unlink()
        self.write("cut.json", self.read("map.geojson")[:-30])
        cases = {"yx.json": "give --swap-axes", "utm.json": "not degrees", "cut.json": "cannot",
                 "far.json": "latitudes 60 to 61 and longitudes 20 to 21, and the ground covers",
                 "point.json": "points are left out", "bare.shp": "no coordinate system",
                 "map.geojson --name title": "the fields are: kind, name"}
        for words, cause in cases.items():
            self.assertIn(cause, self.refusal(f"shapes {words} --on ground.tif"))
        self.tile("degrees.tif", 8, 47, 0.1, 10)
        self.assertIn("tsbm ground", self.refusal("shapes map.geojson --on degrees.tif"))
        for words in ("yx.json --swap-axes", "utm.json --input-crs EPSG:32632",
                      "bare.shp --input-crs 4326"):
            self.follows(*self.shapes(*words.split())["way"], way)
