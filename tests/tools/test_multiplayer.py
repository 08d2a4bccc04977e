"""The samples of an editor and of a host with players, against the command's own results."""

import array
import subprocess

from harness import BIN, SAMPLES, ToolTest


class Samples(ToolTest):
    def sample(self, name, *arguments):
        return subprocess.check_output([BIN.parent / "samples" / name, *arguments], cwd=self.dir,
                                       text=True).splitlines()

    def test_the_players_end_with_just_the_stroke_that_was_not_undone(self):
        hill = SAMPLES / "masks/hill.tsbm"
        refusal, *hashes = self.sample("multiplayer", hill, "game.world")
        self.assertEqual(refusal, "refused: the host's world has no layer 'graffiti'")
        self.write("hill.tsbm", hill.read_bytes())
        self.write("left.strokes", "cell 1m\nheights 0m 2km\nbounds 0,0,100001x100001\n"
                                   "brush half-side=40m amount=3m mask=hill.tsbm\n"
                                   "stroke spacing=10m curve=yes 50km,50020m 50300m,50020m\n")
        window = self.tsbm("sculpt", "left.strokes", "-o", "middle.png", "--json",
                           "--region", "49900,49900,513x257").json
        self.assertEqual(hashes, [window["exact_hash"]] * 3)

    def test_the_editor_saves_its_history(self):
        self.write("hills.r32", array.array("f", (i * i % 37 for i in range(1025 ** 2))).tobytes())
        first, drawn, loaded, revised, undone = (
            line[:16] for line in self.sample("editor", "hills.r32", "hills.world"))
        self.assertEqual((loaded, undone), (drawn, first))
        self.assertEqual(len({first, drawn, revised}), 3)
