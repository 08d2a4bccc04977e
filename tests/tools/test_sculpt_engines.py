"""Each --for, read as docs/engines.md says that engine reads it."""

import struct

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

    def test_unity_tiles_sort_by_x_and_then_z(self):
        records = self.sculpt(WORLD, "--for unity --tiles 32 -o t/x{x}-{y}.r16 --json").lines
        self.assertEqual([records[0]["import"][f"Tiles {axis} Axis"] for axis in "XZ"], [3, 2])
        for i, name in enumerate(sorted(record["output"] for record in records)):
            self.assertTrue(name.endswith(f"_{i // 2}_{i % 2}.raw"), name)
            self.assert_near([[-50 + unit / 65535 * 600 for unit in row]
                              for row in self.raw(name, 32)],
                             crop(self.metres[::-1], i // 2 * 31, i % 2 * 31, 32, 32), 0.005)
        records = self.sculpt(HEAD, "--size 353x33 --for unity --tiles 33 -o u.raw --json").lines
        self.assertEqual([r["output"] for r in records], [f"u_{x:02}_00.raw" for x in range(11)])
        self.assertEqual(records[10]["import"]["Transform Position"], [640, -50, -64])

    def test_unreal_gets_a_weight_map_a_layer_and_green_down(self):
        done = self.sculpt(WORLD, "--for unreal -o t.png --normals n.png --json")
        self.assertIn("components", done.err)
        scale, location = done.json["import"]["Scale"], done.json["import"]["Location"]
        self.assertEqual((scale[:2], done.json["green"]), ([200, 200], "down"))
        self.assert_near([[(location[2] + (unit - 32768) / 128 * scale[2]) / 100 for unit in row]
                          for row in self.picture("t.png")], self.metres, 0.005)
        for channel, layer in enumerate(["grass", "rock"]):
            self.assertEqual(self.picture(f"t_{layer}.png"), [[pixel[channel] for pixel in row]
                                                              for row in self.picture("splat.png")])
        self.assert_near([[255 - green for _, green, _ in row] for row in self.picture("n.png")],
                         [[green for _, green, _ in row] for row in self.picture("normals.png")], 2)
        done = self.sculpt(HEAD + EDITS, "--size 253x127 --for unreal --tiles 127 -o t.png --json")
        self.assertEqual(
            (done.err, done.lines[1]["outputs"], done.lines[1]["import"]["Section Size"]),
            ("", ["t_grass_x1_y0.png", "t_rock_x1_y0.png", "t_x1_y0.png"], "63x63 Quads"))

    def test_terrain3d_gets_rgb_metres_and_a_control_map(self):
        fields = self.sculpt(WORLD, "--for terrain3d -o t.exr --json").json["import"]
        self.assertEqual((fields["Vertex Spacing"], fields["Import Scale"]), (2, 1))
        bits = [list(struct.unpack("<71I", struct.pack("<71f", *row))) for row in self.metres]
        self.assertEqual(read_exr(self.read("t.exr")), {"R": bits, "G": bits, "B": bits})
        for word, shares in zip(sum(read_exr(self.read("t_control.exr"))["R"], []),
                                sum(self.picture("splat.png"), [])):
            mixed = [0, 0]
            mixed[word >> 27] += 255 - (word >> 14 & 255)
            mixed[word >> 22 & 31] += word >> 14 & 255
            self.assertEqual((tuple(mixed), word & 0x3fff), (shares[:2], 0))

    def test_what_an_engine_cannot_take_is_refused(self):
        for strokes, words, status, fix in [
            ("cell 1m", "--size 33x33 --for unity -o t.raw", 3, "heights 0m 500m"),
            (HEAD, "--size 4098x9 --for unity -o t.raw", 2, "--tiles 4097"),
            (WORLD, "--for unity --tiles 40 -o t.raw", 2, "--tiles 1025"),
            (WORLD, "--for terrain3d --tiles 100 -o t.exr", 2, "--tiles 1025"),
            (WORLD, "--for unreal --layer rock -o t.png", 2, "--layer"),
            (WORLD, "--for godot -o t.png", 2, "terrain3d"),
        ]:
            self.assertIn(fix, self.sculpt(strokes, words, status=status).err)
