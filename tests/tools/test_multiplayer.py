"""The sample of a server and two players, against the command's replay of its log."""

import re
import subprocess

from harness import BIN, SAMPLES, ToolTest


class Multiplayer(ToolTest):
    def test_all_end_with_the_hash_that_sculpt_gets_from_the_log(self):
        masks = SAMPLES / "masks"
        program = [BIN.parent / "samples" / "multiplayer", masks / "hill.tsbm", "game.edits"]
        said = subprocess.check_output(program, cwd=self.dir, text=True)

        mended = re.findall(r"(.*): (\d+) tiles sent", said)
        self.assertEqual([why for why, _ in mended],
                         ["joined late", "cannot undo", "cannot undo", "out of step"])
        self.assertEqual(mended[-1][1], "1")
        peers = re.findall(r"world (\w+), middle (\w+), [1-9]\d* tiles on disk", said)
        self.assertEqual(peers, [peers[0]] * 3)

        window = self.tsbm("sculpt", "game.edits", "--masks", masks, "-o", "middle.png", "--json",
                           "--region", "49500,49500,1025x1025").json
        self.assertEqual(window["exact_hash"], peers[0][1])
        self.assertNotEqual(int(window["exact_hash"], 16), 0)
