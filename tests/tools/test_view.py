"""`tsbm view` without a browser: whom it answers, and how it follows saves."""

import array
import json
import re
import shlex
import shutil
import socket
import struct

from file_formats import cone, mask, png
from harness import ROOT, SAMPLES
from terrain_harness import HEAD, WORLD
from view_harness import ENDLESS, Server, ViewTest

HILL = "brush half-side=20m amount={}m\ndab 60m,40m\n"
SMALL = HEAD + "bounds 0,0,71x45\n"
# Too long to hold whole, so levels 0 and 1 come by windows. It starts at no round post.
LONG = HEAD + """bounds -301,7,5000x40
layers grass rock
brush half-side=60m hardness=0 amount=40m
stroke spacing=70m -600m,50m 1500m,40m
brush mode=smooth radius=6m half-side=2km falloff=none
dab 0m,50m
brush layer=rock amount=100% slope=20: slope-feather=10
area all
"""


class Served(ViewTest):
    def setUp(self):
        super().setUp()
        self.write("map.strokes", WORLD)
        self.write("secret.txt", "secret")
        self.server = self.view("map.strokes")
        self.server.next_world()

    def test_a_wrong_token_is_refused(self):
        root = self.server.root
        self.assertRegex(self.server.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        other = self.view("map.strokes").root
        self.assertNotEqual(other, root)
        for wrong in ("/", "//", other, root[:-1], root[:-2] + "/", root[:-1] + "0/"):
            for name in ("", "main.js", "state?after=0", "probe?at=0,0"):
                reply = self.server.request(wrong + name)
                self.assertEqual(reply.status, 403, wrong + name)
                self.assertNotIn(root[1:-1].encode(), reply.body)

    def test_a_wrong_host_is_refused(self):
        port = self.server.port
        for host, status in {f"127.0.0.1:{port}": 200, f"localhost:{port}": 200, "": 403,
                             f"example.com:{port}": 403, f"localhost.example.com:{port}": 403,
                             f"127.0.0.1:{port + 1}": 403, "127.0.0.1": 403}.items():
            self.assertEqual(self.server.request(self.server.root, Host=host).status, status, host)

    def test_it_listens_on_the_loopback_alone(self):
        with open("/proc/net/tcp") as table:
            listening = [row.split()[1] for row in table if row.split()[3] == "0A"]
        ours = [place for place in listening if place.endswith(f":{self.server.port:04X}")]
        self.assertEqual([struct.pack("=I", int(place[:8], 16)) for place in ours],
                         [socket.inet_aton("127.0.0.1")])

    def test_it_serves_its_page_and_no_other_file_and_writes_nothing(self):
        before = self.contents()
        for file in (ROOT / "tools/tsbm/view/page").iterdir():
            self.assertEqual(self.server.get(file.name), file.read_bytes())
        page = self.server.request(self.server.root)
        self.assertIn("default-src 'none'", page.getheader("Content-Security-Policy"))
        for name in ("map.strokes", "secret.txt", "../secret.txt", "%2e%2e%2fsecret.txt",
                     f"{self.dir}/secret.txt", "../server.cpp", "main.js/"):
            self.assertEqual(self.server.request(self.server.root + name).status, 404, name)
        self.assertEqual(self.server.request(self.server.root, "DELETE").status, 405)
        self.server.stop()
        self.assertEqual(self.contents(), before)

    def test_senseless_requests_get_an_error(self):
        tiles = "tiles?version=1&x=0&y=0&down=1&"
        for query in ("state", "state?after=x", "probe?at=here", tiles + "level=0&across=99",
                      tiles + "level=-1&across=1"):
            self.assertEqual(self.server.request(self.server.root + query).status, 400, query)
        for query in (tiles + "level=0&across=2", tiles + "level=9&across=1"):
            self.assertEqual(self.server.request(self.server.root + query).status, 204, query)
        self.assertIn(b"outside the world", self.server.get("probe", at="9km,0"))

    def test_it_survives_clients_that_go_away(self):
        server = self.server
        head = f" HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n\r\n"
        tiles = f"tiles?version={server.world['version']}&level=0&x=0&y=0&across=1&down=1"
        waiting = f"state?after={server.until(lambda state: not state['busy'])['serial']}"
        for sent in ("", "GET /", *(f"GET {server.root}{name}{head}"
                                    for name in (tiles, waiting, "probe?at=0,0"))):
            for abruptly in (0, 1):
                with socket.create_connection(("127.0.0.1", server.port)) as client:
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                                      struct.pack("ii", abruptly, 0))
                    client.sendall(sent.encode())
        self.save("map.strokes", SMALL)
        server.next_world()
        self.assertEqual({round(height, 3) for height in server.heights()}, {20})

    def test_a_port_that_is_taken_is_refused(self):
        failed = self.tsbm("view", "map.strokes", "--no-open", "--port", self.server.port, status=4)
        self.assertIn("in use; give another --port", failed.err)


class Starting(ViewTest):
    def test_what_no_save_can_mend_ends_the_command(self):
        self.write("map.strokes", HEAD)
        self.write("broken.png", b"\x89PNG\r\n\x1a\n")
        for words, status, hint in (("absent.strokes", 4, "absent.strokes"), ("-", 2, "a pipe"),
                                    ("map.strokes", 2, "--size"), ("broken.png", 3, "broken.png"),
                                    ("broken.png --size 9x9", 2, "itself a heightmap")):
            self.assertIn(hint, self.tsbm("view", "--no-open", *words.split(), status=status).err)

    def test_it_opens_the_browser_unless_told_not_to(self):
        self.write("map.strokes", SMALL)
        self.call("mkfifo", "opened")
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" >opened\n').chmod(0o755)
        path = {"PATH": str(self.dir / "bin")}
        self.view("map.strokes", env=path).next_world()
        server = Server(self.dir, "map.strokes", env=path)
        self.addCleanup(server.stop)
        self.assertEqual(self.read("opened").decode().split(), [server.url])

    def test_the_examples_start(self):
        shutil.copytree(SAMPLES, self.dir, dirs_exist_ok=True)
        pages = [(ROOT / page).read_text() for page in ("man/tsbm-view.1.scd", "docs/viewing.md")]
        text = "".join([self.tsbm("view", "--help").out, *pages])
        examples = set(re.findall(r"(?m)^ *tsbm view (.*)", text))
        self.assertGreater(len(examples), 2)
        for example in examples:
            server = self.view(*shlex.split(example.replace("--no-open", "")))
            self.assertIsNone(server.until(lambda state: True)["error"], example)
            server.stop()

    def test_elevation_alone_is_in_metres(self):
        self.write("dem.asc", "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\n"
                              "1200.5 1201 1202\n-7 0 8848\n")
        server = self.view("dem.asc")
        self.assertEqual(server.next_world()["levels"][0]["cell"], 30)
        self.assertEqual([round(height, 3) for height in server.heights()],
                         [1200.5, 1201, 1202, -7, 0, 8848])

    def test_a_picture_alone_has_no_unit_and_is_followed(self):
        self.write("map.png", png(2, 1, [0, 65535], 16))
        server = self.view("map.png")
        self.assertFalse(server.next_world()["real"])
        self.assertIn("1m is assumed", server.state["notes"][0]["message"])
        self.assertEqual(server.heights(), [0, 1])
        self.save("map.png", png(3, 1, [65535, 0, 0], 16))
        server.next_world()
        self.assertEqual(server.heights(), [1, 0, 0])

    def test_a_log_and_a_world_far_from_the_origin(self):
        self.write("map.strokes", "cell 1m\nheights 900km 901km\nbounds 900000000,-900000000,9x9\n"
                                  "base 900000.125m\n")
        self.tsbm("strokes", "map.strokes", "-o", "map.edits")
        server = self.view("map.edits")
        level = server.next_world()["levels"][0]
        self.assertEqual((level["x"], level["y"]), (9e8, -9e8))
        self.assertAlmostEqual(server.heights()[0], 900000.125, delta=1e-4)


class Following(ViewTest):
    def start(self, text, *flags):
        self.write("map.strokes", text)
        self.flags = flags
        self.server = self.view("map.strokes", *flags)
        self.server.next_world()
        return self.server

    def edit(self, text):
        """Saves, and returns how many edits that ran."""
        before = self.server.state["edits_run"]
        self.save("map.strokes", text)
        self.server.next_world()
        return self.server.state["edits_run"] - before

    def assert_as_sculpted(self, region=None, **tile):
        part = ("--region", region) if region else ()
        self.tsbm("sculpt", "map.strokes", *self.flags, *part, "-o", "map.r32", "--force")
        sculpted, served = array.array("f", self.read("map.r32")), self.server.heights(**tile)
        self.assertEqual(len(sculpted), len(served))
        self.assertLess(max(abs(a - b) for a, b in zip(sculpted, served)), 1e-4)

    def assert_as_fresh(self, **tiles):
        fresh = self.view("map.strokes", *self.flags)
        fresh.next_world()
        self.assertTrue(self.server.planes(**tiles) == fresh.planes(**tiles))
        fresh.stop()

    def test_threads_give_the_posts_and_the_probe_of_the_commands(self):
        server = self.start(WORLD, "-j", "3")
        self.save("map.strokes", WORLD + HILL.format(9))
        server.get("probe", at="0,0")
        server.next_world()
        self.assert_as_sculpted()
        probed = json.loads(server.get("probe", at="60m,40m"))
        self.assertEqual(probed.pop("sources")[-1], {
            "line": 19, "text": "dab 60m,40m", "brush": "brush half-side=20m amount=9m"})
        self.assertEqual(probed, self.tsbm("probe", "map.strokes", "60m,40m", "--json").json)

    def test_a_save_runs_only_the_edits_from_the_first_change(self):
        server = self.start(WORLD)
        self.assertEqual(server.state["edits_run"], 7)
        self.assertEqual(self.edit(WORLD + HILL.format(5)), 1)
        self.assertEqual(self.edit(WORLD + HILL.format(6)), 1)
        self.assertEqual(self.edit("# A comment.\n\n" + WORLD + HILL.format(6)), 0)
        self.assertEqual(json.loads(server.get("probe", at="60m,40m"))["lines"][-1], 21)
        self.assertEqual(self.edit(WORLD), 0)
        self.assert_as_fresh(layer="rock")
        self.assertEqual(self.edit(WORLD.replace("radius=4m", "radius=6m")), 4)
        self.assert_as_sculpted()
        self.assert_as_fresh(layer="rock")

    def test_changes_of_the_spec_and_of_layers(self):
        self.start(WORLD)
        self.assertEqual(self.edit(WORLD.replace("base 20m", "base 20m\nsea 30m")), 0)
        self.assertAlmostEqual(self.server.world["sea"], 30, places=3)
        for was, now in (("layer=grass", "layer=snow"), ("71x45", "30x60"), ("cell 2m", "cell 3m"),
                         ("base 20m", "base 20m\nlayers rock grass")):
            self.edit(WORLD.replace(was, now))
            self.assert_as_fresh(layer="grass")

    def test_all_32_layers_may_be_renamed(self):
        def painted(prefix):
            return SMALL + "".join(f"brush layer={prefix}{n} half-side=1m amount=100%\n"
                                   f"dab {4 * n}m,0m\n" for n in range(32))

        server = self.start(painted("a"))
        self.edit(painted("b"))
        self.assertEqual(server.planes(layer="b31")[2][1][:71].index(255), 62)
        self.assertEqual(server.planes(layer="a31")[2], (0, b""))

    def test_only_changed_planes_travel(self):
        wide = HEAD + "bounds 0,0,600x20\nlayers grass rock\n"
        server = self.start(wide)
        held = server.planes(across=3)
        self.edit(wide + "brush half-side=9m amount=3m\ndab 700m,9m\n"
                         "brush half-side=9m layer=rock amount=100%\ndab 1100m,9m\n")
        sent = [bool(data) for _, data in server.planes(across=3, have=held)]
        self.assertEqual(sent, [False, False, True, False, False, True])

    def test_a_mistake_leaves_the_last_good_terrain(self):
        server = self.start(WORLD)
        good = server.planes()
        # The second is found only when the edit is run.
        for mistake, hint in (("dab 5m\n", "5m"), (
                "brush half-side=4m mode=set amount=ground\n"
                "path grade=1% 0,0,amount=0m 90m,0,amount=300m\n", "grade")):
            self.save("map.strokes", WORLD + mistake)
            error = server.next_error()
            self.assertEqual(error["line"], (WORLD + mistake).count("\n"))
            self.assertEqual(error["text"], mistake.splitlines()[-1])
            self.assertIn(hint, error["message"])
            self.assertTrue(server.planes() == good)
        self.edit(WORLD + HILL.format(4))
        self.assertIsNone(server.state["error"])
        self.assert_as_sculpted()
        self.assertIn("map.strokes:19: ", server.stop())

    def test_a_file_that_vanishes_and_is_written_in_halves(self):
        server = self.start(WORLD)
        (self.dir / "map.strokes").unlink()
        self.assertIn("cannot read", server.next_error()["message"])
        text = SMALL + HILL.format(8)
        with open(self.dir / "map.strokes", "w") as file:
            print(end=text[:-5], file=file, flush=True)
            server.until(lambda state: state["error"] and state["error"]["line"] == 6)
            file.write(text[-5:])
        server.next_world()
        self.assert_as_sculpted()

    def test_includes_and_masks_that_come_late_and_change(self):
        self.write("map.strokes", SMALL + "include parts/hill.strokes\n")
        self.flags, self.server = (), self.view("map.strokes")
        self.assertIn("parts/hill.strokes", self.server.next_error()["message"])
        self.write("parts/hill.strokes", HILL.format(9).replace("brush", "brush mask=tip.png"))
        self.server.until(lambda state: state["error"] and "tip.png" in state["error"]["message"])
        seen = set()
        for name, content in (("tip.png", png(16, 16, cone(16), 16)),
                              ("tip.png", png(8, 8, cone(8, 30000), 16)),
                              ("tip.png.tsbm-options", "--invert\n")):
            self.save(f"parts/{name}", content)
            self.server.next_world()
            self.assert_as_sculpted()
            seen.add(self.server.planes()[0])
        self.assertEqual(len(seen), 3)

    def test_a_mask_named_by_hash_that_comes_late(self):
        number = self.tsbm("hash", self.write("away/tip.tsbm", mask(8, cone(8))), "--json").json
        self.write("map.strokes",
                   SMALL + f"brush mask={number['hash']} half-side=30m amount=9m\ndab 60m,40m\n")
        self.flags, self.server = (), self.view("map.strokes")
        self.assertIn("no mask has the hash", self.server.next_error()["message"])
        (self.dir / "away/tip.tsbm").rename(self.dir / "tip.tsbm")
        self.server.next_world()
        self.assert_as_sculpted()

    def test_pictures_are_decoded_again_only_when_they_change(self):
        grid = ("ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value -9999\n"
                "1 2 3\n4 -9999 {}\n")
        self.write("dem.asc", grid.format(6))
        self.write("tip.png", png(16, 16, [65535 - each for each in cone(16)], 16))
        text = "heights 0m 99m\nbrush mask=tip.png half-side=4m amount={}m\ndab 2m,2m\n"
        self.start(text.format(1), "--heightmap", "dem.asc")
        self.edit(text.format(2))
        self.save("dem.asc", grid.format(60))
        self.server.next_world()
        self.assert_as_sculpted()
        said = self.server.stop()
        self.assertEqual((said.count("tip.png: inverted"), said.count("dem.asc: voids")), (1, 2))

    def test_a_draft_comes_first_and_a_newer_save_cancels_the_work(self):
        text = HEAD + "bounds 0,0,410x410\n" + HILL.format(50)
        self.write("map.strokes", text + ENDLESS)
        self.flags, self.server = (), self.view("map.strokes")
        self.server.until(lambda state: "world" in state and state["busy"]["line"] == 8)
        self.assertEqual((self.server.world["level"], self.server.world["whole"]), (2, 0))
        self.assertGreater(max(self.server.heights()), 65)
        self.save("map.strokes", text)
        self.server.next_world()
        self.assertEqual(self.server.state["edits_run"], 1)

    def test_a_large_world_is_refined_by_windows(self):
        def look(text):
            """How many edits the exact posts of two tiles cost after that save."""
            self.edit(text)
            before = server.state["edits_run"]
            server.planes(level=0, x=1, across=2)
            server.state["serial"] = 0
            return server.until(lambda state: True)["edits_run"] - before

        server = self.start(LONG)
        self.assertEqual(server.world["whole"], 2)
        self.assertEqual(look("\n" + LONG), 3)
        self.assert_as_sculpted("-45,7,256x40", level=0, x=1)
        self.assertEqual(look(LONG + "brush half-side=9m amount=3m\ndab 8km,50m\n"), 0)
        # It starts again from after the smoothing.
        near = LONG.replace("slope=20:", "slope=15:") + HILL.format(7)
        self.assertEqual(look(near), 2)
        self.assert_as_sculpted("-45,7,256x40", level=0, x=1)
        self.assert_as_fresh(level=0, x=1, across=2, layer="rock")
        # The change lies outside both tiles, and the smoothing carries it in.
        self.assertGreater(look(near.replace("brush mode=smooth", "brush half-side=4m amount=30m\n"
                                             "dab -96m,50m\nbrush mode=smooth")), 2)
        self.assert_as_sculpted("-45,7,256x40", level=0, x=1)
        self.assert_as_fresh(level=1, x=9, layer="rock")
