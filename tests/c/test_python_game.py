"""Queries, saving, revising, and a host with guests, from Python."""

import gc
import re
import sys

from header import SampleTest  # It loads the library.
import numpy as np
import tsbm
from harness import ROOT, SAMPLES
from tsbm import Region, Spec, Status, World

ISLAND = """cell 2m
heights 0m 200m
bounds -3,0,131x97
layers grass rock
brush amount=90m noise=80m
area all
brush layer=rock mode=set amount=100% slope=30:
area all
"""


def talk(host, player, guest):
    for _ in range(3):
        host.receive(player, guest.take_output())
        guest.receive(host.take_output(player))


class Reader:
    """A saved world's records, read by tsbm-world(5) and tsbm-edits(5) alone."""

    def __init__(self, data):
        self.rest = data

    def take(self, count):
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)

    def blob(self):
        return self.take(self.number())

    def record(self, tag):
        body = Reader(self.blob())
        self.take(4)
        assert body.number() == tag
        return body

    def tile(self):
        def unfolded(value):
            return value >> 1 ^ -(value & 1)

        key = self.blob().decode(), unfolded(self.number()), unfolded(self.number())
        shift, values = self.number(), []
        while len(values) < 4096:
            width = self.take(1)[0]
            if width >= 64:
                values += [0] * 16 * (width - 63)
                continue
            bits = int.from_bytes(self.take(2 * width), "little")
            values += [unfolded((bits >> i * width) % 2 ** width) << shift for i in range(16)]
        return key, np.reshape(values, (64, 64)).cumsum(0).cumsum(1).astype(np.uint32)


class Game(SampleTest):
    def test_a_saved_world_is_as_its_man_page_says(self):
        def exact():
            return world.read(Region(-64, 0, 64, 64), sample=tsbm.Sample.UINT32)

        world = World.from_strokes(ISLAND.replace("-3,0,131x97", "-64,0,64x64"))
        before = exact()
        world.edit("brush half-side=9m amount=3m\ndab -50m,50m")
        saved = Reader(world.save())
        self.assertEqual(saved.take(5), b"\x89WLD\1")
        header = saved.record(21)
        self.assertEqual(tsbm.Edits.read(header.blob()).spec, world.spec)
        self.assertEqual(int.from_bytes(header.take(8), "little"), world.hash())
        self.assertEqual([header.number() for _ in range(5)], [0, 2, 3, 0, 1])
        tiles = dict(saved.record(20).tile() for _ in range(3))
        np.testing.assert_array_equal(tiles["height", -1, 0], exact())
        past = saved.record(22)
        self.assertEqual((past.number(), past.number(), past.blob()), (1, 1, world.edit_at(1)))
        np.testing.assert_array_equal(past.tile()[1] + exact(), before)
        self.assertEqual(saved.rest + past.rest, b"")

    def test_queries_agree_with_the_array_of_heights(self):
        world = World.from_strokes(ISLAND)
        metres = world.heights()
        self.assertEqual((metres.shape, metres.dtype), ((97, 131), np.float32))
        rows, cols = np.mgrid[0:96, 0:130]
        middles = world.height_at(2 * (cols - 3) + 1, 2 * rows + 1)
        np.testing.assert_allclose(middles, (metres[:-1, :-1] + metres[1:, 1:]) / 2, atol=1e-4)
        self.assertIsInstance(world.height_at(4, 6), float)
        self.assertEqual(world.height_at([], 3).shape, (0,))
        self.assertRaises(TypeError, world.height_at, np.ma.zeros(2), 0)
        np.testing.assert_array_equal(world.heights(level=2), metres[::4, 3::4])
        np.testing.assert_allclose(world.height_range(), (metres.min(), metres.max()), atol=1e-4)

        down, right = np.gradient(metres.astype(float), 2)
        normals = world.normals()
        np.testing.assert_allclose(normals[..., :2] / normals[..., 2:],
                                   -np.dstack((right, down)), atol=1e-3)
        self.assertAlmostEqual(world.normal_at(1.5, 0.5).x / world.normal_at(1.5, 0.5).height,
                               (metres[0, 3] - metres[0, 4]) / 2, 4)
        np.testing.assert_allclose(world.splat(channels=2)[..., 1] / 255, world.read(layer="rock"),
                                   atol=1 / 255)
        x, y, height = world.raycast((0, 0, 300), np.array([1, 1, -2]))
        np.testing.assert_allclose((y, height, height), (x, 300 - 2 * x, world.height_at(x, y)))
        self.assertIsNone(world.raycast((0, 0, 300), (1, 1, -2), reach=9))
        self.assertIsNone(world.raycast((0, 0, 300), (0, 0, 1)))

    def test_a_world_starts_from_an_array_and_is_saved_with_its_history(self):
        ramp = np.arange(12).reshape(3, 4).T
        for heights in ramp, ramp.astype(">f8"), ramp.tolist(), (ramp * 257).astype(">u2"):
            world = World.from_heights(heights, Spec(cell=1, high=255))
            np.testing.assert_allclose(world.heights(), ramp, atol=1e-5)
        self.assertRaisesRegex(tsbm.Error, "row 0, column 2 is 8m", World.from_heights, ramp,
                               Spec(cell=1, high=7))
        self.assertRaises(ValueError, World.from_heights, ramp, Spec(1, Region(0, 0, 4, 3), 0, 99))

        world.edit("brush amount=1m\narea all\nbrush mode=max amount=9m\narea all")
        loaded = World.load(world.save())
        first, last = loaded.history()
        self.assertEqual((last, loaded.edit_at(first)), (world.last_edit(), world.edit_at(1)))
        loaded.replace(first, "brush amount=5m\narea all")
        np.testing.assert_allclose(loaded.heights(), np.maximum(ramp + 5, 9), atol=1e-5)
        loaded.take_back(first)
        np.testing.assert_allclose(loaded.heights(), np.maximum(ramp, 9), atol=1e-5)
        loaded.put_back(first)
        self.assertEqual((loaded.history(), tsbm.saved_masks(world.save())), ([1, 2], []))

    def test_players_have_their_own_undo_and_the_game_has_a_say(self):
        def allow(player, edit, cost):
            if cost.dabs > 5:
                raise KeyError("in the game's own code")
            return "é" * 200 if cost.dabs == 1 else None

        loads = []
        options = tsbm.WorldOptions(load_tile=lambda tile, posts: loads.append(posts.dtype))
        with World(Spec(1, Region(0, 0, 9, 9), high=99), options=options) as world:
            host = tsbm.Host(world, tsbm.Allowance(most_edits=50), masks=[], allow=allow)
        del options
        gc.collect()
        guests = tsbm.Guest(), tsbm.Guest()
        for player, guest in enumerate(guests):
            host.connect(player)
            guest.connect()
            talk(host, player, guest)
            guest.edit(f"brush amount={player + 1}m\narea all")
            talk(host, player, guest)
        guests[0].undo()
        guests[0].world.begin_stroke("half-side=2m amount=9m", tsbm.Point(4, 4))
        guests[0].end_stroke()
        guests[0].edit("brush half-side=2m amount=9m\nstroke spacing=1m 0,0 8m,0")
        self.assertEqual(guests[0].state, tsbm.GuestState(pending=3, in_step=True))
        with self.assertLogs("tsbm"):
            talk(host, 0, guests[0])
        talk(host, 1, guests[1])
        self.assertEqual([error.message for error in guests[0].take_refusals()],
                         ["é" * 128, "the game does not allow the edit"])
        for guest in guests:
            np.testing.assert_allclose(guest.world.heights(), 2, atol=1e-5)
        self.assertEqual(set(loads), {np.dtype(np.uint32)})
        with self.assertRaises(tsbm.Error) as caught:
            host.receive(1, bytes(9))
        self.assertEqual(caught.exception.status, Status.DAMAGED)

    def test_the_readme_draws_on_its_island(self):
        blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "README.md").read_text()))
        self.write("mine.strokes", blocks["strokes"])
        said = self.call(sys.executable, "-B", self.write("a.py", blocks["python"])).out
        drawn, undone = map(float, said.split())
        self.assertTrue(drawn - 3 > undone > 100, said)

    def test_sculpt_gives_a_stroke_file_s_heights(self):
        path = self.write("-é.strokes", ISLAND)
        np.testing.assert_allclose(tsbm.sculpt(path), World.from_strokes(ISLAND).heights(), 0, 1e-4)
        self.assertEqual(tsbm.sculpt(SAMPLES / "islet.strokes", "--size", "30x20").shape, (20, 30))
        self.assertRaisesRegex(tsbm.Error, "line 9: .*bad.strokes", tsbm.sculpt,
                               self.write("bad.strokes", ISLAND + "hill"))
        self.assertRaises(OSError, tsbm.sculpt, self.dir / "absent.strokes")
