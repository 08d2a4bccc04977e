"""A map that is cut into bands, or tiles that are computed together, must not show it."""

import json
import os
import pty
import subprocess

from harness import BIN, environment
from terrain_harness import HEAD, TerrainTest

FACTS = "hash exact_hash min max saturated_low saturated_high dabs".split()


class LargeMaps(TerrainTest):
    def peak(self, strokes, words):
        """The most memory that a run takes, in MiB, and its first record."""
        self.write("s.strokes", strokes)
        with open(self.dir / "said", "w") as said:
            process = subprocess.Popen(
                [BIN / "tsbm", "sculpt", "s.strokes", "--json", *words.split()], cwd=self.dir,
                env=environment({"ASAN_OPTIONS": "quarantine_size_mb=0"}), stdout=said)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        self.assertEqual(process.returncode, 0)
        return usage.ru_maxrss >> 10, json.loads(self.read("said").splitlines()[0])

    def test_memory_does_not_grow_with_the_world(self):
        strokes = HEAD + "brush half-side=2000m amount=9m\ndab 2000m,2000m\n"
        most = self.peak(strokes, "--size 513x513 -o h.r16")[0] + 24
        for words in ["--size 3585x3585 --tiles 513 -o {x}_{y}.r16",
                      "--size 2147483648x2147483648 --region 900,900,513x513 -o h.r16"]:
            self.assertLess(self.peak(strokes, words)[0], most)

    def test_bands_bound_the_memory_and_change_no_pixel(self):
        # A thin map that still lies on three columns of tiles. Its zones alone would take 370 MiB.
        strokes = HEAD + ("bounds 63,10,66x16000\nlayers grass rock\n"
                          "brush half-side=90m amount=70m jitter-size=0.5\n"
                          "stroke spacing=130m 190m,15km 190m,17km\n"
                          "brush half-side=6m mode=set amount=ground bank=30\n"
                          "path grade=9% 150m,15.5km 230m,16.5km\n"
                          "brush mode=smooth radius=6m\narea all\n"
                          "brush layer=rock amount=100% slope=20: slope-feather=15\narea all\n")
        zones = "".join(f"brush half-side=1m layer=z{i} amount=9%\n"
                        "path 126m,0 126m,32km 256m,32km 256m,0\npath 190m,0 190m,32km\n"
                        for i in range(30))
        words = "--flip-y -o {0}.png --normals {0}n.png --splat {0}s.png --preview {0}p.png"
        _, plain = self.peak(strokes, words.format("a"))
        memory, banded = self.peak(strokes + zones, words.format("b"))
        self.assertLess(memory, 330)
        for key in set(FACTS + ["paths"]) - {"exact_hash"}:
            self.assertEqual(banded[key], plain[key], key)
        self.assertEqual(len(plain["paths"]), 1)
        halves = [self.sculpt(strokes + zones, f"-o c.r16 --json --region {region}").json
                  for region in ("63,10,66x6390", "63,6400,66x9610")]
        self.assertEqual(sum(int(half["exact_hash"], 16) for half in halves) % 2**64,
                         int(banded["exact_hash"], 16))

        def green_of(name):
            return self.sculpt(HEAD, f"--heightmap {name}.png --flip-y --channel green --json "
                                     "--allow packed-rgb -o g.r16").json["hash"]

        for kind in "nsp":
            self.assertEqual(green_of("b" + kind), green_of("a" + kind), kind)
        again = self.sculpt(HEAD, "--heightmap b.png --flip-y -o g.r16 --json").json
        self.assertEqual(again["hash"], plain["hash"])

    def test_tiles_that_share_a_window_report_as_they_do_alone(self):
        strokes = HEAD + ("bounds 0,0,97x65\nbrush half-side=70m amount=400m\n"
                          "stroke spacing=20m 30m,30m 90m,70m\nbrush mode=smooth radius=90m\n"
                          "area all\narea all\nbrush half-side=50m mode=lower amount=400m\n"
                          "dab 150m,60m\n")
        records = self.sculpt(strokes, "--tiles 33 -o {x}_{y}.r16 --json").lines
        for record in records:
            alone = self.sculpt(strokes, f"--region {record['region']} -o one.r16 --json").json
            self.assertEqual([record[key] for key in FACTS], [alone[key] for key in FACTS])
        self.assertEqual(len({(r["saturated_low"], r["saturated_high"]) for r in records}), 6)

    def test_a_long_run_shows_its_progress_on_a_terminal(self):
        self.write("s.strokes", HEAD + "brush amount=1m noise=99m\n" + 200 * "area all\n")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        command = [BIN / "tsbm", *"sculpt s.strokes --size 4000x4000 -j 1 -o h.png".split()]
        with subprocess.Popen(command, cwd=self.dir, env=environment(), stderr=theirs) as run:
            os.close(theirs)
            screen = os.read(ours, 999).decode()
            run.kill()
        self.assertRegex(screen, r"Sculpting \[[#.]{30}\] \d+/100")

    def test_files_have_the_same_bytes_on_any_number_of_threads(self):
        for jobs in 1, 3:
            self.sculpt(HEAD + "brush amount=90m noise=99m\narea all",
                        f"--size 150x400 -j {jobs} -o h{jobs}.png --preview p{jobs}.png")
        for kind in "hp":
            self.assertEqual(self.read(f"{kind}1.png"), self.read(f"{kind}3.png"))

    def test_a_png_is_known_as_ours_with_no_ledger_until_a_byte_of_it_changes(self):
        for changed in False, True:
            self.sculpt(HEAD + "brush half-side=99m amount=9m\ndab 0,0", "--size 70x70 -o h.png")
            os.remove(self.dir / ".tsbm-outputs")
            if changed:
                data = bytearray(self.read("h.png"))
                data[len(data) // 2] ^= 1
                self.write("h.png", data)
            self.sculpt(HEAD, "--size 9x9 -o h.png", status=4 if changed else 0)
