"""In Python, a call that raises has changed nothing, and raises only its own exception."""

import os
import signal
import threading
import unittest
from dataclasses import replace

import header  # noqa: F401 (It loads the library.)
import numpy as np
import tsbm
from tsbm import Brush, EditKind, Point, Region, Spec, World, WorldOptions

SPEC = Spec(cell=1, bounds=Region(0, 0, 512, 512), high=600)
BRUSH = Brush(half_side=200, amount=30, spacing=50)
MASKS = tsbm.Masks()


def dab(brush=BRUSH):
    return tsbm.make_edit(SPEC, EditKind.STROKE, brush, [Point(250, 250)])


def hash_after(*edits):
    with World(SPEC, MASKS) as world:
        for edit in edits:
            world.apply(edit)
        return world.hash()


def fail(*_):
    raise KeyError("from a callback")


class Callbacks(unittest.TestCase):
    def test_a_job_system_that_raises_fails_the_edit_even_with_jobs_running(self):
        threads, jobs, trouble = [], [], []

        def run_jobs(count, job):
            jobs.append(job)
            threads.append(threading.Thread(target=job, args=[1]))
            threads[-1].start()
            if trouble:
                raise trouble.pop()

        with World(SPEC, MASKS, WorldOptions(workers=3, run_jobs=run_jobs)) as world:
            world.apply(dab())
            before = bytes(world.read()), world.state
            for kind in [KeyError, KeyboardInterrupt] * 10:
                trouble.append(kind)
                self.assertRaises(kind, world.apply, dab())
                self.assertEqual((bytes(world.read()), world.state), before)
            world.apply(dab())
            self.assertEqual(world.hash(), hash_after(dab(), dab()))
        for thread, job in zip(threads, jobs):
            thread.join()
            job(2)  # The world is gone.

    def test_a_live_stroke_is_drawn_without_a_job_system_that_raises(self):
        world = World(SPEC, MASKS, WorldOptions(workers=2, run_jobs=fail))
        with self.assertLogs("tsbm"):
            world.begin_stroke(BRUSH, Point(250, 250))
            world.apply(dab(replace(BRUSH, amount=1)))
            world.end_stroke()
        self.assertEqual(world.hash(), hash_after(dab(replace(BRUSH, amount=1)), dab()))
        self.assertRaises(KeyError, world.apply, dab())

    def test_ctrl_c_while_the_library_computes_fails_the_edit(self):
        loading = threading.Event()

        def interrupt():
            loading.wait()
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        spec = replace(SPEC, bounds=Region(0, 0, 60000, 512))
        stroke = tsbm.make_edit(spec, EditKind.STROKE, replace(BRUSH, spacing=5),
                                [Point(0, 250), Point(60000, 250)])
        options = WorldOptions(load_tile=lambda *_: loading.set(), starting_hash=7)
        for _ in range(5):
            loading.clear()
            world, thread = World(spec, MASKS, options), threading.Thread(target=interrupt)
            thread.start()
            self.assertRaises(KeyboardInterrupt, world.apply, stroke)
            thread.join()
            self.assertEqual((world.hash(), world.state.can_undo), (7, False))
            self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)

    def test_what_free_tile_raises_is_logged_and_reaches_no_call(self):
        block = np.empty((200, tsbm.TILE_BYTES), np.uint8)
        spare = [row.ctypes.data for row in block]
        world = World(SPEC, MASKS, WorldOptions(allocate_tile=spare.pop, free_tile=fail,
                                                undo_bytes=1))
        with self.assertLogs("tsbm"):
            world.apply(dab())
            world.apply(dab())
        self.assertEqual(world.hash(), hash_after(dab(), dab()))
        with self.assertLogs("tsbm"):
            world.close()
        self.assertEqual(MASKS.hashes(), [])

    def test_a_world_cannot_be_closed_by_its_own_callback(self):
        options = WorldOptions(load_tile=lambda *_: world.close(), starting_hash=7)
        world = World(SPEC, MASKS, options)
        self.assertRaises(tsbm.Error, world.apply, dab())
        self.assertFalse(world.state.can_undo)

    def test_defragmenting_that_raises_moves_nothing(self):
        pages = tsbm.Pages(32)
        for first in 5, 12, 20:
            pages.reserve(first, 2)
        before = pages.runs()
        with self.assertLogs("tsbm"):
            self.assertRaises(KeyError, pages.defragment, 99, fail)
            self.assertEqual(pages.runs(), before)
            self.assertRaises(OverflowError, pages.defragment, 99, lambda *_: None,
                              lambda first: 2**64 + 1 if first == 12 else 1)
        self.assertEqual(pages.runs(), before)
        self.assertGreater(pages.defragment(99, lambda *_: None), 0)


class Values(unittest.TestCase):
    def test_an_integer_that_does_not_fit_raises(self):
        pages, world = tsbm.Pages(8), World(SPEC, MASKS)
        pages.allocate(1)
        for wrong in [lambda: pages.allocate(2**64 + 1),
                      lambda: pages.release(2**64),
                      lambda: tsbm.Pages(8, alignments=[2**64 + 2]),
                      lambda: tsbm.Masks(-1),
                      lambda: dab(replace(BRUSH, seed=2**32)),
                      lambda: dab(replace(BRUSH, seed=np.int64(-1))),
                      lambda: world.read(Region(2**64, 0, 1, 1)),
                      lambda: world.rest_stroke(-1),
                      lambda: World(SPEC, MASKS, WorldOptions(most_work=2**64)),
                      lambda: tsbm.Edits.read("cell 1m\nbrush mask=a.png amount=1", lambda _: -1)]:
            self.assertRaises(OverflowError, wrong)
        self.assertEqual(pages.state.used, 1)
        self.assertEqual(dab(replace(BRUSH, seed=np.uint32(2**32 - 1), pile=np.False_)),
                         dab(replace(BRUSH, seed=2**32 - 1, pile=False)))

    def test_a_masked_array_raises(self):
        masked = np.ma.masked_equal(np.eye(64, dtype=np.float32), 1)
        self.assertRaisesRegex(TypeError, "filled", tsbm.Masks().import_pixels, masked)
        self.assertRaisesRegex(TypeError, "filled", World(SPEC, MASKS).read_into, masked,
                               Region(0, 0, 64, 64))
        tsbm.Masks().import_pixels(masked.filled(0.5))

    def test_ground_without_an_amount_is_refused(self):
        self.assertRaisesRegex(tsbm.Error, "needs an amount", tsbm.make_edit, SPEC, EditKind.PATH,
                               replace(BRUSH, mode=tsbm.Mode.SET),
                               [Point(0, 0), Point(9, 9, ground=True)])

    def test_a_pack_that_does_not_fit_loads_nothing(self):
        masks, packer = tsbm.Masks(), tsbm.Packer()
        hashes = [masks.import_pixels(np.eye(16, dtype=np.uint8) * level) for level in (1, 2, 3)]
        for mask in hashes:
            packer.add(str(mask), masks, mask)
        pack, small = tsbm.Pack(packer.write()), tsbm.Masks(2 * masks.info(hashes[0]).bytes)
        pack.load(small, hashes[0])
        self.assertRaises(tsbm.Error, pack.load, small)
        self.assertEqual(small.hashes(), hashes[:1])
