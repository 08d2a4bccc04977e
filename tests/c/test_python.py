"""The Python binding and its sample."""

import ctypes as c
import enum
import gc
import pickle
import re
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from header import FUNCTIONS, STRUCTS, SampleTest, unmatched_constants  # It loads the library.
import numpy as np
import tsbm
from harness import ROOT, SAMPLES
from tsbm import Brush, EditKind, Point, Region, Sample, Spec, Status, Tile, _header, values

SPEC = Spec(cell=0.5, bounds=Region(-10, 0, 200, 140), low=-50, high=550, base=20)
BRUSH = Brush(half_side=12, amount=30, spacing=3)


def dab(x, y, brush=BRUSH):
    return tsbm.make_edit(SPEC, EditKind.STROKE, brush, [Point(x, y)])


class Declarations(SampleTest):
    def test_structs_lie_as_the_c_compiler_lays_them(self):
        checks = []
        for name, fields in STRUCTS.items():
            ours = _header.TYPES[name]
            checks.append(f"sizeof({name}) == {c.sizeof(ours)}")
            checks += [f"offsetof({name}, {field}) == {getattr(ours, field).offset}"
                       for _, field in fields]
        self.write("a.c", "#include <tsbm/tsbm.h>\n"
                   + "".join(f'_Static_assert({check}, "");\n' for check in checks))
        self.call("cc", "-std=c11", "-fsyntax-only", f"-I{ROOT}/lib", "a.c")

    def test_they_match_the_header(self):
        source = "".join(path.read_text() for path in (ROOT / "lib/python/tsbm").glob("*.py"))
        self.assertEqual(set(FUNCTIONS) - set(re.findall(r"\.(tsbm_\w+)", source)), set())
        self.assertEqual({name: len(found[2]) for name, found in _header.FUNCTIONS.items()},
                         {name: len(found[1]) for name, found in FUNCTIONS.items()})
        bound = [("", k, v) for k, v in vars(values).items() if type(v) is int]
        for name, group in vars(values).items():
            if isinstance(group, enum.EnumMeta):
                bound += [(name, k, v) for k, v in group.__members__.items()]
        self.assertEqual(unmatched_constants(bound), [])

    def test_the_sample(self):
        self.check_sample(sys.executable, "-B", SAMPLES / "python/sculpt.py")

    def test_the_manual(self):
        for program in self.examples("python", "draw.py"):
            self.check_example(sys.executable, "-B", program)


class Binding(SampleTest):
    def refused(self, status, function, *arguments):
        with self.assertRaises(tsbm.Error) as caught:
            function(*arguments)
        self.assertEqual(caught.exception.status, status, caught.exception)
        return caught.exception

    def test_imports_are_those_of_the_command(self):
        masks, path = tsbm.Masks(), SAMPLES / "image.png"
        mask = masks.import_file(path.read_bytes(), options="--side 64 --invert")
        self.assertRegex(tsbm.findings()[0], "^inverted: ")
        self.tsbm("encode", path, "--side", 64, "--invert", "-o", "a.tsbm")
        self.assertEqual(masks.encode(mask), self.read("a.tsbm"))
        self.assertEqual(tsbm.Masks().decode(np.fromfile(self.dir / "a.tsbm", np.uint8)), mask)
        masks.import_file(path.read_bytes(), options="--side 64 --invert --allow inverted")
        self.assertNotIn("inverted:", "".join(tsbm.findings()))
        self.assertEqual(self.refused(Status.BAD_TEXT, masks.import_file, b"", "", "\n--x").line, 2)

        tip = self.write("r.vbr", "GIMP-VBR\n1.0\nround\n10\n4\n0.5\n1\n0\n").read_bytes()
        tips = tsbm.BrushSet(tip)
        self.assertEqual(tips.names(), ["round"])
        self.assertEqual(f"{masks.import_tip(tips, 0):016x}", self.tsbm("hash", "r.vbr#1").out[:16])
        self.refused(Status.BAD_VALUE, masks.import_tip, tips, 1)

    def test_arrays_become_masks_and_packs(self):
        masks, packer = tsbm.Masks(), tsbm.Packer()
        picture = np.random.default_rng(1).integers(0, 65536, (16, 16), np.uint16)
        for pixels in picture, picture.T, picture[::2, ::2], np.dstack([picture] * 3):
            mask = masks.import_pixels(pixels)
            self.assertTrue((np.asarray(masks.level(mask)) == np.atleast_3d(pixels)[..., 0]).all())
        self.assertEqual(masks.level(mask, 4).shape, (1, 1))
        self.refused(Status.BAD_VALUE, masks.level, mask, 5)
        shares = picture.T / 65535
        self.assertEqual(masks.import_pixels(shares), masks.import_pixels(picture.T))
        for pixels in picture.astype(">u2"), picture.astype(int):
            self.assertRaises(TypeError, masks.import_pixels, pixels)

        packer.add("rock/é", masks, mask)
        pack, loaded = tsbm.Pack(bytearray(packer.write())), tsbm.Masks()
        self.assertEqual((pack.names(), pack.info(0)), (["rock/é"], masks.info(mask)))
        self.assertEqual({pack.find(n) for n in ("rock/é", "..\\art\\rock\\é.png")}, {mask})
        self.refused(Status.UNKNOWN_NAME, pack.find, "sand/é.png")
        pack.load(loaded, mask)
        self.assertEqual(loaded.hashes(), [mask])
        loaded.remove(mask)
        self.refused(Status.UNKNOWN_HASH, loaded.info, mask)
        self.refused(Status.OVER_BUDGET, pack.load, tsbm.Masks(100))

    def test_a_dab_follows_its_formula(self):
        masks, brush = tsbm.Masks(), Brush(half_side=5, hardness=0, falloff=tsbm.Falloff.LINEAR)
        at = masks.dab_bounds(brush, 0.5, 1.2, -3)
        rows, cols = np.mgrid[at.row:at.row + at.rows, at.col:at.col + at.cols]
        expected = np.clip(1 - np.hypot(cols * 0.5 - 1.2, rows * 0.5 + 3) / 5, 0, 1) * 65536
        self.assertLess(np.abs(masks.dab(brush, 0.5, 1.2, -3) - expected).max(), 8)

    def test_a_live_stroke_is_its_replay_and_changes_keep_a_copy_fresh(self):
        masks = tsbm.Masks()
        world = tsbm.World(SPEC, masks)
        copy = np.asarray(world.read())
        self.assertEqual((world.spec, copy.shape, copy.max()), (SPEC, (140, 200), 20))
        world.begin_stroke(replace(BRUSH, curve=True), Point(10, 10))
        for i in range(1, 6):
            world.extend_stroke(Point(10 + 14 * i, 10 + i * i, strength=i / 7, half_side=5 + i))
        world.rest_stroke(2)
        self.assertTrue(world.state.drawing)
        edits = tsbm.Edits(SPEC)
        edits.add(world.end_stroke())
        for change in world.take_changes():
            at = change.posts
            world.read_into(copy[at.row:at.row + at.rows, at.col + 10:at.col + 10 + at.cols], at)
        self.assertTrue((copy == world.read()).all() and copy.max() > 50)
        self.assertEqual(world.take_changes(), [])
        self.assertRaises(ValueError, world.read_into, copy[::-1], SPEC.bounds)
        exact = np.asarray(world.read(sample=Sample.UINT32))
        self.assertTrue(((exact + 32768) >> 16 == world.read(sample=Sample.UINT16)).all())

        window = Region(30, 20, 50, 50)
        for saved in edits.text(), edits.log():
            replay = tsbm.Replay(tsbm.Edits.read(saved), masks)
            self.assertEqual(replay.window().hash(), world.hash())
            self.assertEqual(replay.window(window).hash(), world.hash(window))
        cut = tsbm.Edits.read(edits.log() + edits[-1][:-1], salvage=True)
        self.assertEqual((list(cut), cut.whole_bytes), (list(edits), len(edits.log())))

        drawn = world.hash()
        world.begin_stroke(BRUSH, Point(0, 0))
        world.cancel_stroke()
        world.undo()
        self.assertEqual((world.hash(), world.state.can_redo), (0, True))
        world.apply(tsbm.make_edit(SPEC, EditKind.REDO))
        self.assertEqual(world.hash(), drawn)
        self.assertEqual(self.refused(Status.CANNOT_UNDO, world.redo).code, "cannot-undo")

    def test_text_gives_the_world_of_the_command(self):
        header = "cell 0.5m\nheights -50m 550m\nbase 20m\nbounds -10,0,200x140\n"
        lines = ("brush mask=hill.png half-side=20m amount=30m\ndab 30m,30m\ndab 0,0\nundo\n"
                 "brush half-side=6m layer=rock mode=set amount=100%\npath 0,0 80m,60m\n")
        masks = tsbm.Masks()
        picture = self.write("hill.png", (SAMPLES / "brushes/hill.png").read_bytes())
        find = {"hill.png": masks.import_file(picture.read_bytes())}.__getitem__
        self.write("a.strokes", header + lines)
        made = self.tsbm("sculpt", "a.strokes", "-o", "a.r16", "--json").json
        expected = int(made["exact_hash"], 16)
        self.assertEqual(tsbm.World.from_strokes(header + lines, masks, find).hash(), expected)
        edits = tsbm.World(SPEC, masks).parse(lines, find)
        for text in lines, header + lines, edits.text():
            world = tsbm.World.from_strokes(header, masks)
            world.edit(text, find)
            self.assertEqual(world.hash(), expected)
        peer = tsbm.World(SPEC, masks)
        for edit in edits:
            peer.apply(edit)
        self.assertEqual(peer.hash(), expected)

    def test_text_that_fails_changes_nothing(self):
        world = tsbm.World.from_strokes("cell 1m\nheights 0m 99m", bounds=Region(0, 0, 99, 99))
        good = "brush half-side=9m amount=5m\ndab 20m,20m\n"
        unknown_mask = "brush mask=0123456789abcdef half-side=9m amount=5m\ndab 0,0"
        self.assertEqual(self.refused(Status.BAD_TEXT, world.edit, good + "dap 0,0").line, 3)
        self.assertEqual(self.refused(Status.UNKNOWN_HASH, world.edit, good + unknown_mask).line, 4)
        self.assertRaises(tsbm.Error, world.edit, "heights 0m 50m\n" + good)
        self.assertRaises(KeyError, world.edit, good + "brush mask=a.png amount=1", {}.__getitem__)
        self.assertRaises(TypeError, world.edit, good.encode("utf-16"))
        self.assertEqual((world.hash(), world.state.can_undo), (0, False))

    def test_a_live_stroke_begins_from_a_brush_line(self):
        world = tsbm.World(SPEC, tsbm.Masks())
        keys = "half-side=12m amount=30m pile=no"
        (expected,) = world.parse(f"brush {keys}\nstroke spacing=3m curve=yes 1m,2m 40m,30m")
        for brush in keys, f" Brush {keys}\r\n":
            world.begin_stroke(brush, Point(1, 2), spacing=3, curve=True)
            world.extend_stroke(Point(40, 30))
            self.assertEqual(world.end_stroke(), expected)
        self.assertRaisesRegex(tsbm.Error, "spacing", world.begin_stroke, keys, Point(1, 2),
                               spacing=-1)
        self.assertRaises(TypeError, world.begin_stroke, BRUSH, Point(1, 2), spacing=9)

    def test_peers_mend_by_tiles_and_limit_their_work(self):
        masks = tsbm.Masks()
        big = dab(30, 30, replace(BRUSH, half_side=40, layer="rock", amount=1))
        options = tsbm.WorldOptions(most_work=tsbm.edit_cost(SPEC, big).work // 2)
        ours, theirs = tsbm.World(SPEC, masks), tsbm.World(SPEC, masks, options)
        ours.apply(big)
        self.refused(Status.PAST_LIMIT, theirs.apply, big)
        theirs.apply(dab(80, 60))
        for tile in ours.differences(theirs.inventory()):
            theirs.restore_tile(ours.save_tile(tile))
        self.assertEqual((theirs.hash(), theirs.layers()), (ours.hash(), ["height", "rock"]))
        self.assertEqual(tsbm.edit_masks(dab(0, 0, replace(BRUSH, mask=2**64 - 1))), [2**64 - 1])

    def test_callbacks_stream_tiles_and_bring_memory_and_jobs(self):
        store, blocks, batches = {}, {}, []

        def load(tile, posts):
            if tile in store:
                posts[:] = store[tile]

        def allocate():
            block = np.empty(tsbm.TILE_BYTES, np.uint8)
            blocks[block.ctypes.data] = block
            return block.ctypes.data

        def run_jobs(count, job):
            batches.append(count)
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(job, range(count)))

        spec, masks = replace(SPEC, bounds=Region(0, 0, 9000, 400)), tsbm.Masks()
        options = tsbm.WorldOptions(budget_bytes=150 * tsbm.TILE_BYTES, load_tile=load, workers=2,
                                    store_tile=store.__setitem__, allocate_tile=allocate,
                                    free_tile=blocks.pop, run_jobs=run_jobs, undo_bytes=1)
        with tsbm.World(spec, masks, options) as world, tsbm.World(spec, masks) as whole:
            for x in *range(0, 2000, 150), 0:
                for each in world, whole:
                    each.apply(dab(x, 100, replace(BRUSH, half_side=100)))
            self.assertTrue(store and batches and 0 < len(blocks) <= 150)
            self.assertEqual(world.hash(), whole.hash())
            world.store_all()
            total = sum(tsbm.tile_hash(spec, tile, posts) for tile, posts in store.items())
            self.assertEqual(total % 2**64, whole.hash())
        self.assertEqual(blocks, {})

    def test_what_a_callback_raises_comes_out_and_changes_nothing(self):
        def load(tile, posts):
            if tile == Tile("height", 1, 0):
                raise KeyError(tile)
            if tile.y == 2:
                world.undo()

        world = tsbm.World(SPEC, tsbm.Masks(), tsbm.WorldOptions(load_tile=load, starting_hash=7))
        self.assertRaises(KeyError, world.apply, dab(30, 10))
        self.refused(Status.WRONG_HANDLE, world.apply, dab(0, 69))
        self.assertEqual(world.hash(), 7)
        world.apply(dab(5, 5))
        self.assertNotEqual(world.hash(), 7)

    def test_handles_are_freed_in_any_order_even_in_a_cycle(self):
        freed, block = [], np.empty((8, tsbm.TILE_BYTES), np.uint8)
        spare = [row.ctypes.data for row in block]

        class Editor:
            def __init__(self):
                with tsbm.Masks() as masks:
                    options = tsbm.WorldOptions(allocate_tile=spare.pop, free_tile=self.free)
                    self.world = tsbm.World(SPEC, masks, options)
                self.refused = masks

            def free(self, address):
                freed.append(address)

        editor = Editor()
        self.refused(Status.NULL_ARGUMENT, editor.refused.hashes)
        self.refused(Status.UNKNOWN_HASH, editor.world.apply, dab(1, 1, replace(BRUSH, mask=5)))
        editor.world.apply(dab(15, 15))
        self.assertRaises(TypeError, pickle.dumps, editor.world)
        gone = weakref.ref(editor)
        del editor
        gc.collect()
        self.assertIsNone(gone())
        self.assertTrue(freed and len(freed) + len(spare) == 8)

    def test_pages(self):
        pages, moves = tsbm.Pages(32, alignments=[8]), []
        first, second = pages.allocate(3), pages.allocate(4, 8)
        self.assertEqual((first.first, second.first, pages.allocate(30)), (0, 8, None))
        self.assertEqual(pages.allocate(2, place=tsbm.Place.TOP).first, 30)
        pages.reserve(20, 1)
        pages.resize(20, 2)
        pages.release(first.id)
        saved, runs = pages.save(), pages.runs()
        while pages.defragment(99, lambda *move: moves.append(move), lambda page: page != 8):
            pass
        self.assertEqual({move[0] for move in moves} & {8, 20, 30}, {20, 30})
        pages.set_count(16)
        pages.reset()
        self.assertEqual((pages.state.pages, pages.state.used), (16, 0))
        pages.restore(saved)
        pages.validate()
        self.assertEqual(pages.runs(), runs)
        self.refused(Status.BAD_VALUE, tsbm.Pages(8, tsbm.Allocator.PLAIN).save)

    def test_gap_is_restored_and_defragmented_and_keeps_its_ids(self):
        pages, gap = tsbm.Pages(32), tsbm.Pages(8, tsbm.Allocator.GAP)
        for first in [5, 12, 20]:
            pages.reserve(first, 2)
        gap.restore(pages.save())
        before = gap.runs()
        self.assertEqual([run.first for run in before], [5, 12, 20])
        self.assertRaises(KeyError, gap.defragment, 2, lambda *move: {}[move])
        self.assertEqual((gap.runs(), gap.save()), (before, pages.save()))
        self.refused(Status.NO_ROOM, gap.move, 5, 11)
        self.refused(Status.BAD_VALUE, gap.move, 6, 0)
        while gap.defragment(99, lambda *move: None):
            pass
        self.assertGreaterEqual(gap.state.largest_free_run, 0.9 * 26)
        self.assertEqual({run.id for run in gap.runs()}, {run.id for run in before})
