"""The everyday loop: a command run again leaves what a first run would, with no new flag."""

import os
import shutil

from file_formats import cone, gih, png
from harness import ROOT, WINDOWS, needs_links
from terrain_harness import WORLD, TerrainTest

RAISED = WORLD + "brush half-side=500m amount=3m\ndab 60m,40m\n"
PAINTED = WORLD + "brush half-side=9m layer=snow amount=100%\ndab 9m,9m\n"
TILES = "--tiles 33 -o t/{x}_{y}.r16"
ODD = "100%a" if WINDOWS else "100%\ta"  # The ledger escapes these.


class Sculpting(TerrainTest):
    def test_each_run_leaves_what_a_first_run_would(self):
        loops = [
            [(WORLD, f"--tiles {side} -o @/h/{{x}}/{{y}}.r16 --preview @/p{{x}}_{{y}}.png")
             for side in (17, 33, 25)],
            [(strokes, "--for unreal -o @/t.png") for strokes in (PAINTED, RAISED, WORLD)],
            [(WORLD, "--for unity -o @/t.raw " + more) for more in ("", "--tiles 33", "--tiles 64",
                                                                    "")],
            [(WORLD.replace("71x45", size), "--tiles 33 -o @/{x}_{y}.r32")
             for size in ("71x45", "40x20", "99x9")]]
        for n, loop in enumerate(loops):
            for step, (strokes, words) in enumerate(loop):
                for folder in f"again{n}", f"first{n}{step}":
                    (self.dir / folder).mkdir(exist_ok=True)
                    self.sculpt(strokes, words.replace("@", folder))
                self.assertEqual(self.contents(f"again{n}"), self.contents(folder), words)

    def test_only_unchanged_files_of_the_same_name_are_removed(self):
        self.sculpt(WORLD, TILES + " --preview t/p{x}_{y}.png")
        self.write("t/2_0.r16", "touched up")
        self.assertIn("t/2_0.r16", self.sculpt(WORLD, TILES.replace("33", "65")).err)
        self.assertEqual([name for name in self.files() if name.endswith(".r16")],
                         ["t/0_0.r16", "t/1_0.r16", "t/2_0.r16"])
        self.assertEqual(sum(name.endswith(".png") for name in self.files()), 6)

    @needs_links
    def test_neither_an_input_nor_the_old_target_of_a_link_is_removed(self):
        self.sculpt(WORLD, "--region 0,0,33x33 --for unity -o t.raw")
        self.sculpt("cell 2m\nheights -50m 550m",
                    "--heightmap t.raw --for unity --tiles 33 -o t.raw")
        for name in "v1.r16", "v2.r16":
            self.call("ln", "-sf", name, "latest.r16")
            self.sculpt(WORLD, "-o latest.r16")
        self.assertLessEqual({"t.raw", "v1.r16", "v2.r16"}, set(self.files()))

    def test_tiles_of_another_region_are_refused_and_the_advice_works(self):
        self.sculpt(RAISED, TILES.replace("t/", "raised/"))
        self.sculpt(WORLD, TILES)
        old, new = self.contents("t"), self.contents("raised")
        part = " --region 32,0,33x33"
        for words in TILES + part, TILES + part + " --only 0,0", "-o t/0_0.r16" + part:
            self.assertRegex(self.sculpt(RAISED, words, status=4).err, "--only.*--force")
        self.assertEqual(self.contents("t"), old)

        records = self.sculpt(RAISED, TILES + " --only 2,1 --only 1,0 --json").lines
        self.assertEqual([(record["x"], record["y"]) for record in records], [(1, 0), (2, 1)])
        for name in (name for name in old if name.endswith(".r16")):
            self.assertNotEqual(old[name], new[name])
            self.assertEqual(self.read(f"t/{name}"),
                             (new if name in ("1_0.r16", "2_1.r16") else old)[name])

        self.sculpt(RAISED, TILES + part + " --force")
        self.assertEqual(sorted(self.contents("t")), [".tsbm-outputs", "0_0.r16"])
        self.assertEqual(self.read("t/0_0.r16"), new["1_0.r16"])
        self.assertIn("32,0,33x33", self.sculpt(RAISED, TILES, status=4).err)

    def test_a_tile_that_has_only_its_mark_is_not_replaced_by_a_region(self):
        words = TILES.replace(".r16", ".png")
        self.sculpt(WORLD, words)
        os.remove(self.dir / "t/.tsbm-outputs")
        self.assertIn("--only", self.sculpt(RAISED, words + " --region 32,0,33x33", status=4).err)
        self.sculpt(RAISED, words + " --only 1,0")

    def test_only_needs_the_same_grid(self):
        self.sculpt(WORLD, TILES)
        for strokes, words in [(WORLD, TILES.replace("33", "17")), (WORLD, TILES + " --flip-y"),
                               (WORLD.replace("550m", "600m"), TILES)]:
            refused = self.sculpt(strokes, words + " --only 0,0", status=4)
            self.assertIn("leave out --only", refused.err)
        self.sculpt(strokes, words)
        self.sculpt(strokes, words + " --only 0,0")
        for words, hint in (TILES + " --only 3,0", "2,1"), (TILES + " --only 1", "2,0"), \
                           ("-o h.r16 --only 0,0", "--tiles"):
            self.assertIn(hint, self.sculpt(WORLD, words, status=2).err)


class Encoding(TerrainTest):
    def setUp(self):
        super().setUp()
        for peak, name in enumerate(["hill", f"rocks/{ODD}", "rocks/b"], 200):
            self.write(f"art/{name}.png", png(16, 16, cone(16, peak)))
        self.write("art/chalk.gih", gih([("x", 8, cone(8, peak)) for peak in (250, 200, 150)]))

    def masks(self):
        return [name for name in self.files() if name.endswith(".tsbm")]

    def test_masks_follow_their_pictures(self):
        self.tsbm("encode", "art", "-o", "masks/")
        self.assertEqual(self.tsbm("hash", "masks").err, "")  # The ledger is no skipped file.
        os.rename(self.dir / "art/hill.png", self.dir / "art/mound.png")
        shutil.rmtree(self.dir / "art/rocks")
        self.write("art/chalk.gih", gih([("x", 8, cone(8, peak)) for peak in (250, 200)]))
        self.tsbm("encode", "art/mound.png", "art/chalk.gih#1", "-o", "masks/")
        self.assertEqual(len(self.masks()), 7)

        lines = self.tsbm("encode", "art", "-o", "masks/", "--check", "--json", status=1).lines
        self.assertEqual(sorted(line["path"] for line in lines if line["changed"]), [
            "art/chalk.gih", "art/hill.png", f"art/rocks/{ODD}.png", "art/rocks/b.png"])
        self.assertIn("removed 4 masks", self.tsbm("encode", "art", "-o", "masks/").err)
        self.tsbm("encode", "art", "-o", "masks/", "--check")
        self.tsbm("encode", "art", "-o", "first/")
        self.assertEqual(self.contents("masks"), self.contents("first"))

    def test_masks_beside_their_pictures_follow_them_too(self):
        self.tsbm("encode", "art")
        os.rename(self.dir / "art/hill.png", self.dir / "art/mound.png")
        os.remove(self.dir / "art/chalk.gih")
        self.assertIn("art/hill.tsbm: ORPHAN", self.tsbm("encode", "art", "--check", status=1).out)
        self.tsbm("encode", "art")
        self.assertEqual(self.masks(),
                         ["art/mound.tsbm", f"art/rocks/{ODD}.tsbm", "art/rocks/b.tsbm"])

    def test_other_masks_stay(self):
        self.write("more/dune.png", png(16, 16, cone(16, 255)))
        for folder in "art", "more":
            self.tsbm("encode", folder, "-o", "masks/")
        shutil.rmtree(self.dir / "more")
        shutil.copy(self.dir / "masks/hill.tsbm", self.dir / "masks/bought.tsbm")
        shutil.copytree(self.dir / "masks", self.dir / "art/old/masks")
        before = self.masks()
        self.tsbm("encode", "art", "-o", "masks/")
        self.tsbm("encode", "art")
        self.assertLessEqual(set(before), set(self.masks()))
        # A picture that fails may be the renamed one.
        os.remove(self.dir / "art/hill.png")
        self.write("art/mound.png", "no picture")
        self.tsbm("encode", "art", "-o", "masks/", status=3)
        self.assertIn("masks/hill.tsbm", self.masks())


class StoredLedger(TerrainTest):
    WORDS = "--size 5x3 --tiles 5 -o t/{x}_{y}.r16"

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/frozen/outputs1", self.dir / "t")

    def test_the_frozen_ledger_still_says_what_to_replace_remove_and_refuse(self):
        self.sculpt("cell 1m", self.WORDS + " --region 2,0,3x3", status=4)
        self.sculpt("cell 1m", self.WORDS)
        self.assertEqual(self.files(), ["s.strokes", "t/0_0.r16"])
        digest = self.read("t/.tsbm-outputs").decode().splitlines()[1].split("\t")[0]
        self.assertIn(digest, self.call("xxhsum", "-H3", "t/0_0.r16").out)

    def test_a_damaged_line_costs_only_itself_and_no_name_leaves_the_folder(self):
        head, first, second = self.read("t/.tsbm-outputs").decode().splitlines()
        self.write("kept.r16", self.read("t/1_0.r16"))
        lines = [head, "<<<<<<< ours", first, second.replace("1_0.r16", "..%2fkept.r16"), "%"]
        self.write("t/.tsbm-outputs", "\r\n".join(lines))
        self.sculpt("cell 1m", self.WORDS)
        self.assertEqual(self.files(), ["kept.r16", "s.strokes", "t/0_0.r16", "t/1_0.r16"])

    def test_a_later_version_counts_as_empty(self):
        self.write("t/.tsbm-outputs", self.read("t/.tsbm-outputs").replace(b"ts 1", b"ts 2"))
        self.assertIn("--force", self.sculpt("cell 1m", self.WORDS, status=4).err)
