"""Each --for, read as docs/engines.md says that engine reads it."""

import re
import struct

from engine_models import terrain3d, unity_batch
from terrain_harness import EDITS, HEAD, WORLD, TerrainTest, crop, read_exr


class Engines(TerrainTest):
    def setUp(self):
        super().setUp()
        self.sculpt(WORLD, "-o plain.r32 --splat splat.png --normals normals.png")
        self.metres = self.raw("plain.r32", 71)

    def assert_near(self, rows, expected, delta):
        self.assertEqual((len(rows), len(rows[0])), (len(expected), len(expected[0])))
        self.assertLess(max(abs(a - b) for pair in zip(rows, expected) for a, b in zip(*pair)),
                        delta)

    def test_unity_gets_a_square_from_the_south(self):
        done = self.sculpt(WORLD, "--for unity -o t.raw --json")
        self.assertIn("padded to 129x129", done.err)
        self.assertEqual(done.json["outputs"], ["t_splat0.png", "t.raw"])
        fields = done.json["import"]
        self.assertEqual(
            (fields["Terrain Size"], fields["Transform Position"], fields["Resolution"]),
            ([256, 600, 256], [0, -50, -88], 129))
        self.assert_near([[-50 + unit / 65535 * 600
                           for unit in row] for row in self.raw("t.raw", 129)],
                         crop(self.metres[::-1], 0, 0, 129, 129), 0.005)
        # A texture's last row lies at Z = 0.
        self.assertEqual(self.picture("t_splat0.png")[::-1],
                         crop(self.picture("splat.png")[::-1], 0, 0, 129, 129))
        self.assertRegex(
            self.sculpt(WORLD, "--for unity -o t.raw").out, r"Terrain Size +256, 600, 256")

    def test_unitys_toolbox_puts_each_post_in_its_place(self):
        records = self.sculpt(WORLD, "--for unity --tiles 32 -o t/x{x}-{y}.r16 --json").lines
        posts = unity_batch(self.dir / "t", records[0]["import"])
        self.assertEqual((min(posts), max(posts)), ((0, -88), (192, 40)))
        south_first = crop(self.metres[::-1], 0, 0, 97, 65)
        for (x, z), height in posts.items():
            col, row = (n + (n % 32 == 31) for n in (round(x / 2), round((z + 88) / 2)))
            self.assertAlmostEqual(height, south_first[row][col], delta=0.005)
        # A power of two of cells fills its tiles exactly.
        fields = self.sculpt(HEAD, "--size 129x65 --for unity --tiles 64 -o t/x{x}-{y}.r16 --json")
        self.assertEqual(max(unity_batch(self.dir / "t", fields.lines[0]["import"])), (256, 0))

    def test_unity_tiles_sort_by_x_and_then_z(self):
        records = self.sculpt(HEAD, "--size 353x33 --for unity --tiles 33 -o u.raw --json").lines
        self.assertEqual([r["output"] for r in records], [f"u_{x:02}_00.raw" for x in range(11)])
        self.assertEqual(records[10]["import"]["Transform Position"], [640, -50, -64])

    def test_a_stream_gets_the_engines_format(self):
        self.sculpt(WORLD, "--for unity -o t.raw")
        self.assertEqual(self.sculpt(WORLD, "--for unity -o -").raw, self.read("t.raw"))

    def test_unreal_gets_a_weight_map_a_layer_and_green_down(self):
        done = self.sculpt(WORLD, "--for unreal -o t.png --normals n.png --json")
        self.assertIn("padded to 127x127", done.err)
        scale, location = done.json["import"]["Scale"], done.json["import"]["Location"]
        self.assertEqual((scale[:2], done.json["green"]), ([200, 200], "down"))
        self.assert_near([[(location[2] + (unit - 32768) / 128 * scale[2]) / 100 for unit in row]
                          for row in self.picture("t.png")],
                         crop(self.metres, 0, 0, 127, 127), 0.005)
        splat, normals = (crop(self.picture(f"{n}.png"), 0, 0, 127, 127)
                          for n in ("splat", "normals"))
        for channel, layer in enumerate(["grass", "rock"]):
            self.assertEqual(self.picture(f"t_{layer}.png"),
                             [[pixel[channel] for pixel in row] for row in splat])
        self.assert_near([[255 - green for _, green, _ in row] for row in self.picture("n.png")],
                         [[green for _, green, _ in row] for row in normals], 2)
        done = self.sculpt(HEAD + EDITS, "--size 253x127 --for unreal --tiles 127 -o t.png --json")
        self.assertEqual(
            (done.lines[1]["outputs"], done.lines[1]["import"]["Section Size"]),
            (["t_grass_x1_y0.png", "t_rock_x1_y0.png", "t_x1_y0.png"], "63x63 Quads"))

    def test_terrain3d_gets_rgb_metres_and_a_control_map(self):
        fields = self.sculpt(WORLD, "--for terrain3d -o t.exr --json").json["import"]
        self.assertEqual((fields["Vertex Spacing"], fields["Import Scale"]), (2, 1))
        bits = [list(struct.unpack("<71I", struct.pack("<71f", *row))) for row in self.metres]
        bits = crop(bits, 0, 0, 256, 256)
        self.assertEqual(read_exr(self.read("t.exr")), {"R": bits, "G": bits, "B": bits})
        for word, shares in zip(sum(read_exr(self.read("t_control.exr"))["R"], []),
                                sum(crop(self.picture("splat.png"), 0, 0, 256, 256), [])):
            mixed = [0, 0]
            mixed[word >> 27] += 255 - (word >> 14 & 255)
            mixed[word >> 22 & 31] += word >> 14 & 255
            self.assertEqual((tuple(mixed), word & 0x3fff), (shares[:2], 0))

    def test_terrain3d_puts_each_post_in_its_place_and_leaves_no_strip_at_zero(self):
        for cell, size, words in [("2m", "200x70", ""), ("2m", "193x129", "--tiles 65"),
                                  ("1m", "130x3", "--tiles 65"), ("0.25m", "300x9", "--tiles 129"),
                                  ("0.3m", "257x2", "")]:
            strokes = f"{HEAD.replace('2m', cell)}bounds 0,0,{size}\n{EDITS}"
            self.sculpt(strokes, "-o plain.r32")
            metres = self.raw("plain.r32", int(size.split("x")[0]))
            records = self.sculpt(strokes, f"--for terrain3d -o t.r16 --json {words}").lines
            for version in "1.0", "later":
                with self.subTest(f"{cell} {size} {words} {version}"):
                    spacing, rows = terrain3d(self.dir, records[::-1], version)
                    self.assertEqual(spacing, float(cell[:-1]))
                    self.assertTrue(len(rows) >= len(metres) and len(rows[0]) >= len(metres[0]))
                    self.assert_near(rows, crop(metres, 0, 0, len(rows[0]), len(rows)), 0.005)

    def test_following_a_refusals_advice_gives_numbers_that_the_importer_takes(self):
        def refused(strokes, words):
            return self.sculpt(strokes, words, status=2).err

        def flag(err):
            return re.findall(r"--tiles \d+|--region \d\S+\d", err)[-1]

        fine, coarse = (HEAD.replace("2m", cell) for cell in ("0.1m", "2000m"))
        for head, size, width in (fine, 65, 3.2), (coarse, 65, 64000):
            words = f"--size {size}x33 --for unity -o u.raw --json "
            fields = self.sculpt(head, words + flag(refused(head, words + "--tiles 32"))).lines
            self.assertEqual(fields[0]["import"]["Terrain Size"], [width, 600, width])
        words = "--size 65x65 --for unity -o u.raw --json "
        fields = self.sculpt(coarse, words + flag(refused(coarse, words))).lines
        self.assertEqual(fields[0]["import"]["Terrain Size"][0], 64000)

        words = "--size 200x9 --for unreal -o e.png --json "
        fields = self.sculpt(HEAD, words + flag(refused(HEAD, words + "--tiles 100"))).lines
        self.assertEqual((fields[0]["width"], fields[0]["import"]["Section Size"]),
                         (127, "63x63 Quads"))

        words = "--for terrain3d -o g.r16 --json --size "
        cell = re.search(r"'cell (\w+)'", refused(fine, words + "9x9"))[1]
        for head, size in (HEAD.replace("2m", "100m"), "200x2"), \
                          (HEAD.replace("2m", "0.3m"), "99x2"):
            self.assertIn("leave out --tiles", refused(head, f"{words}{size} --tiles 65"))
            self.assertEqual(terrain3d(self.dir, self.sculpt(head, words + size).lines, "1.0")[0],
                             float(head.split()[1][:-1]))
        records = self.sculpt(HEAD.replace("2m", cell), words + "9x9").lines
        self.assertEqual(terrain3d(self.dir, records, "1.0")[0], 0.25)
        self.assertEqual(flag(refused(HEAD, words + "16385x1")), "--region 0,0,16384x1")
        fields = self.sculpt(HEAD, words + "4097x1").json["import"]
        self.assertEqual((fields["R16 Size"], fields["Region Size"]), ([4608, 512], 512))

    def test_what_an_engine_cannot_take_is_refused(self):
        for strokes, words, status, fix in [
            ("cell 1m", "--size 33x33 --for unity -o t.raw", 3, "heights 0m 500m"),
            (HEAD, "--size 4098x9 --for unity -o t.raw", 2, "--tiles 4097"),
            ("cell 1m\nheights 0m 10001m", "--size 33x33 --for unity -o t.raw", 2, "heights line"),
            (WORLD, "--for unity --tiles 40 -o t.raw", 2, "--tiles 1025"),
            (WORLD, "--for terrain3d --tiles 100 -o t.exr", 2, "--tiles 1025"),
            (WORLD, "--for unreal --layer rock -o t.png", 2, "--layer"),
            (WORLD, "--for godot -o t.png", 2, "terrain3d"),
        ]:
            self.assertIn(fix, self.sculpt(strokes, words, status=status).err)
