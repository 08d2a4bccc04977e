"""tsbm tree."""

import struct

from harness import ToolTest


class Tree(ToolTest):
    def setUp(self):
        super().setUp()
        # With their mips, at two bytes a sample: 10922, 682 and 2 bytes.
        for name, side in [("big", 64), ("mid", 16), ("tiny", 1)]:
            self.write(f"m/{name}.tsbm", b"TSBM\1\x08" + struct.pack("<H", side) + bytes(side**2))

    def test_the_tree_is_that_of_the_same_allocations(self):
        got = self.tsbm("tree", "m", "--pages", 16, "--page-size", "1K", "--json").json
        expected = self.mipfield("sim", "--pages", 16, "--json", "alloc m/big.tsbm 11",
                                 "alloc m/mid.tsbm 1", "alloc m/tiny.tsbm 1").json
        del expected["results"]
        self.assertEqual(got, {**expected, "page_size": 1024})

    def test_defaults_fit_one_screen(self):
        out = self.tsbm("tree", "m").out
        self.assertIn("pages of 512 B", out)
        self.assertIn("\n" + "b " * 22 + "m m t\n", out)
        self.assertRegex(out, r"m  pages 22 to 23 +m/mid.tsbm")
        self.assertLessEqual(max(map(len, out.splitlines())), 80)
        self.assertEqual(self.tsbm("tree", "m", "--page-size", 64, "--json").json["pages"], 256)
        self.assertEqual(self.tsbm("tree", "m", "--pages", 3, "--json").json["used"], 3)

    def test_a_mask_that_is_bad_or_has_no_room_stops_no_other(self):
        self.write("m/bad.tsbm", b"TSBM")
        bad, big, tree = self.tsbm("tree", "m", "--pages", 4, "--page-size", "1K", "--json",
                                   status=4).lines
        self.assertEqual((bad["path"], big["path"], tree["used"]), ("m/bad.tsbm", "m/big.tsbm", 2))
        self.assertIn("needs 11 pages, with 4 free", big["error"]["message"])

    def test_refusals(self):
        self.tsbm("tree", status=2)
        self.assertIn("power of two", self.tsbm("tree", "m", "--page-size", "3K", status=2).err)
        self.assertIn("out of memory",
                      self.tsbm("tree", "m", "--pages", 2**32, "--page-size", "8G", status=4).err)
