"""`tsbm strokes`, and the logs that it and `tsbm sculpt` take."""

from file_formats import cone, png
from terrain_harness import HEAD, WORLD, TerrainTest

STAMPED = WORLD + "brush mask=art/cone.png half-side=20m amount=9m\ndab 9m,9m\ndab 50m,9m\nundo\n"


class Strokes(TerrainTest):
    def setUp(self):
        super().setUp()
        self.write("art/cone.png", png(16, 16, cone(16), 16))
        self.write("s.strokes", STAMPED)

    def exact(self, *words):
        return self.tsbm("sculpt", *words, "-o", "h.png", "--json").json["exact_hash"]

    def test_a_forgotten_unit_is_pointed_out(self):
        head = "cell 1m\nheights 0m 500m\n"
        brush = "brush half-side=9m mode=set "
        for lines, line, advice in [
            ("brush half-side=50 amount=20m", 3, "50m meant"),
            (brush + "amount=3m\ndab 128,128", 4, "128m meant"),
            (brush + "amount=ground-3", 3, "-3m or"),
            (brush + "amount=100 layer=rock", 3, "100% meant"),
            (brush + "amount=3m height=300:", 3, "300m meant"),
            (brush + "amount=3m\npath 0,0 9m,9m,amount=34.5", 4, "34.5m or"),
            ("base 50\n" + brush + "amount=3m", 3, "50m or"),
        ]:
            said = self.tsbm("strokes", self.write("u.strokes", head + lines)).err
            self.assertRegex(said, f"u.strokes:{line}: .*no unit.*{advice}")
        for meant in (head + "brush half-side=9000 amount=30\ndab 128000,5",
                      head + brush + "amount=20000 angle=30 seed=2 slope=5:\ndab 0,0,strength=1",
                      "cell 1m\n" + brush + "amount=30"):
            self.assertEqual(self.tsbm("strokes", self.write("u.strokes", meant)).err, "")
        slip = self.write("u.strokes", "cell 1m\nheights 0 500\n" + brush + "amount=20m")
        self.assertIn("u.strokes:2: '500' has no unit", self.tsbm("strokes", slip, status=3).err)

    def test_a_mask_that_needs_a_flag_says_where_to_put_it(self):
        self.write("dem.asc",
                   "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n-90 1 2 80\n")
        self.write("u.strokes", "cell 1m\nbrush mask=dem.asc half-side=9m amount=9\n")
        self.assertIn("dem.asc.tsbm-options", self.tsbm("strokes", "u.strokes", status=3).err)
        self.write("dem.asc.tsbm-options", "--range auto")
        self.tsbm("strokes", "u.strokes")

    def test_text_and_logs_replay_alike(self):
        record = self.tsbm("strokes", "s.strokes", "-o", "a.edits", "--json").json
        mask = self.tsbm("hash", "art/cone.png", "--json").json["hash"]
        self.assertEqual([record[key] for key in ("edits", "in_force", "masks", "layers")],
                         [9, 8, [mask], ["grass", "rock"]])
        self.assertIn("--masks", self.tsbm("strokes", "a.edits", "-o", "b.strokes").err)
        self.tsbm("strokes", "b.strokes", "-o", "b.edits", "--masks", "art")
        self.assertEqual(self.read("b.edits"), self.read("a.edits"))
        self.tsbm("pack", "art", "-o", "art.tsbmpack")
        wanted = self.exact("s.strokes")
        self.assertEqual(self.exact("a.edits", "--masks", "art.tsbmpack"), wanted)
        self.assertEqual(self.exact("b.strokes", "--masks", "art"), wanted)
        self.write("none/other.png", png(1, 1, [9]))
        self.assertIn(mask, self.tsbm("strokes", "a.edits", "--masks", "none", status=3).err)

    def test_a_cut_or_damaged_log_is_refused_or_salvaged(self):
        self.write("s.strokes", WORLD)
        self.tsbm("strokes", "s.strokes", "-o", "a.edits")
        log = self.read("a.edits")
        wanted = self.exact(self.write("s.strokes", WORLD + "undo\n"))
        for bad in log[:-3], log[:-9] + bytes([log[-9] ^ 4]) + log[-8:]:
            self.write("bad.edits", bad)
            for command in "strokes", "sculpt":
                refused = self.tsbm(command, "bad.edits", "-o", "no.png" if command == "sculpt"
                                    else "no.strokes", status=3)
                self.assertIn("--salvage", refused.err)
            kept = self.tsbm("strokes", "bad.edits", "--salvage", "-o", "kept.edits", "--json").json
            self.assertEqual((kept["edits"], kept["salvaged"]), (6, True))
            self.assertEqual(self.exact("kept.edits"), wanted)
        self.assertNotIn("no.png", self.files())

    def test_slow_edits_are_pointed_out_by_line_before_the_work(self):
        slow = "cell 2m\nbrush half-side=300m amount=1\ndab 0,0\nstroke spacing=1 0,0 20000m,0\n"
        pointer = r"\Atsbm: s.strokes:4: 20000001 dabs may take \d+ (minutes|hours).*spacing=1m"
        self.assertRegex(self.sculpt(slow, "--size 10001x400 -o h.png", status=3).err, pointer)
        checked = self.tsbm("strokes", "s.strokes", "--json")
        self.assertRegex(checked.err, pointer)
        self.assertEqual(checked.json["dabs"], 20000002)
        self.assertEqual(self.sculpt(slow, "--size 9999x9999 --region 0,900,9x9 -o h.png").err, "")

    def test_only_its_own_output_is_replaced(self):
        self.write("theirs.strokes", HEAD)
        self.write("theirs.edits", self.tsbm("strokes", "theirs.strokes", "-o", "-").raw)
        for name in "s.strokes", "theirs.strokes", "theirs.edits":
            before = self.read(name)
            self.assertIn("--force", self.tsbm("strokes", "s.strokes", "-o", name, status=4).err)
            self.assertEqual(self.read(name), before)
