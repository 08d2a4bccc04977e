"""A stroke file with every kind of line gives one world in the command and in each language."""

import array
import dataclasses
import os
import shutil

import header  # noqa: F401 (It loads the library.)
import tsbm
from harness import ROOT, ToolTest
from painted_maps import RED, colour_png, island, painted

STROKES = """cell 4m
heights -100m 700m
bounds 0,0,129x129
base -10m
sea 3m
layers grass rock sand
include parts/shapes.strokes
brush half-side=0.2km hardness=0 falloff=linear edge=inside amount=200m warp=20m
area @coast
brush noise=150m ridged=yes octaves=3 zero=0.5 amount=30m height=0m: height-feather=9m
area all
brush mode=erode size=60m flow=streams deposit=fans
area all
brush half-side=4m mode=set amount=ground bank=35 reach=40m
path grade=8% 100m,100m 400m,100m 400m,300m
brush layer=sand mode=set amount=100% where=streams where=-fans
area all
brush mask=parts/map.png#blue half-side=30m amount=4m jitter-angle=90
scatter spacing=70m seed=3 @coast
stroke spacing=50m closed=yes 90m,90m 300m,90m 200m,300m
include parts/rock.strokes
"""


class Landforms(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("all.strokes", STROKES)
        self.write("parts/shapes.strokes", "shape coast curve=yes closed=yes 40m,250m 250m,40m \\\n"
                                           "  470m,250m 250m,470m\n")
        self.write("parts/rock.strokes",
                   "brush layer=rock mode=set amount=100% mask=map.png#FF0000\narea all\n")
        self.write("parts/map.png", colour_png(painted(island, RED, 64, 44)[0]))
        self.write("parts/.tsbm-options", "--flip-y")
        self.write("parts/map.png#blue.tsbm-options", "--invert")
        self.hash = self.tsbm("sculpt", "all.strokes", "-o", "a.r16", "--json").json["exact_hash"]
        self.printed = f"{self.hash} grass rock sand 1 3 15 500\n"

    def test_c(self):
        self.call("cc", "-std=c99", f"-I{ROOT}/lib", ROOT / "tests/c/landforms.c",
                  os.environ["TSBM_LIBRARY"])
        self.assertEqual(self.call("./a.out").out, self.printed)

    def test_csharp(self):
        if not shutil.which("mcs"):
            self.skipTest("there is no Mono")
        self.call("mcs", "-langversion:6", "-out:a.exe", ROOT / "tests/c/Landforms.cs",
                  *ROOT.glob("lib/csharp/*.cs"))
        self.assertEqual(self.call("mono", "a.exe").out, self.printed)
        self.write("inner/all.strokes", "include ../parts/shapes.strokes")
        self.write("linked/all.strokes", "include link/shapes.strokes")
        (self.dir / "linked/link").symlink_to("../parts")
        for folder in "inner", "linked":
            refused = self.call("env", "-C", folder, "mono", "../a.exe", status=1)
            self.assertRegex(refused.err, "line 1: .*shapes.strokes' is not among")

    def test_python(self):
        world = tsbm.World.from_strokes(STROKES, folder=self.dir)
        self.assertEqual(f"{world.hash():016x}", self.hash)
        self.assertEqual([(path.line, round(path.length)) for path in world.paths()], [(15, 500)])
        self.assertLess(world.paths()[0].grade, 0.0801)

    def test_blending_and_the_sea_survive_a_spec_a_log_and_text(self):
        masks = tsbm.Masks()
        read = tsbm.Edits.read_files(STROKES, self.dir, masks)
        spec = tsbm.Spec(4, tsbm.Region(0, 0, 129, 129), -100, 700, -10, 3, "grass rock sand")
        self.assertEqual(read.spec, spec)
        world, copy = tsbm.World(spec, masks), tsbm.Edits(spec)
        log = copy.log() + b"".join(read)
        for edit in read:
            self.assertGreater(tsbm.edit_cost(spec, edit).work, 0)
            world.apply(edit)
            copy.add(edit)
        worlds = [world] + [tsbm.World.from_strokes(each, masks) for each in (log, copy.text())]
        self.assertEqual({(f"{each.hash():016x}", each.spec) for each in worlds},
                         {(self.hash, spec)})
        for sea in 0, None:
            self.assertEqual(tsbm.Edits(dataclasses.replace(spec, sea=sea)).spec.sea, sea)
        for wrong in {"sea": 701}, {"blended": "a a"}, {"blended": "height"}:
            self.assertRaises(tsbm.Error, tsbm.Edits, dataclasses.replace(spec, **wrong))

        full = array.array("I", [0xffff0000] * tsbm.TILE_POSTS)
        self.assertEqual(tsbm.tile_hash(spec, tsbm.Tile("grass", 0, 0), full), 0)
        self.assertNotEqual(tsbm.tile_hash(spec, tsbm.Tile("rock", 0, 0), full), 0)
        longest = " ".join(f"{i:a>32}" for i in range(32))
        self.assertEqual(tsbm.Edits(tsbm.Spec(1, blended=longest)).spec.blended, longest)

    def test_text_reads_nothing_outside_its_folder_and_a_failure_adds_no_mask(self):
        (self.dir / "parts/link").symlink_to("../all.strokes")
        masks = tsbm.Masks()
        for name in "../all.strokes", self.dir / "all.strokes", "link", "absent":
            with self.assertRaisesRegex(tsbm.Error, f"line 3: .*{str(name)[:9]}.* is not among"):
                tsbm.Edits.read_files(f"cell 1m\ninclude rock.strokes\ninclude {name}",
                                      self.dir / "parts", masks)
            self.assertEqual(masks.hashes(), [])
        with self.assertRaisesRegex(tsbm.Error, "no file can be included"):
            tsbm.World.from_strokes(STROKES)

    def test_a_pack_gives_a_colour_and_never_the_whole_picture_in_its_place(self):
        self.tsbm("pack", "parts/map.png", "parts/map.png#ff0000", "-o", "a.tsbmpack")
        pack = tsbm.Pack(self.read("a.tsbmpack"))
        imported = tsbm.Masks().import_file(self.read("parts/map.png"),
                                            options="--flip-y --colour ff0000")
        self.assertEqual(pack.find("parts/map.png#FF0000"), imported)
        self.assertRaises(tsbm.Error, pack.find, "parts/map.png#ffff00")

    def test_most_edit_bytes(self):
        spec = tsbm.Spec(1, tsbm.Region(0, 0, 300, 300))
        text = "brush mode=smooth radius=9m\narea all"
        tsbm.World(spec, tsbm.Masks()).edit(text)
        with self.assertRaises(tsbm.Error) as caught:
            tsbm.World(spec, tsbm.Masks(), tsbm.WorldOptions(most_edit_bytes=9999)).edit(text)
        self.assertEqual(caught.exception.code, "past-limit")
