"""Options for a folder, the flags for elevation and for findings, and comparing before fitting."""

import re
import struct

from file_formats import cone, gih, mask, mask_samples, png
from harness import ToolTest

CONE = png(16, 16, cone(16, 255))


def asc(rows):
    head = f"ncols {len(rows[0])}\nnrows {len(rows)}\nxllcorner 0\nyllcorner 0\ncellsize 30\n"
    return head + "NODATA_value -9999\n" + "\n".join(" ".join(map(str, row)) for row in rows)


class FolderOptions(ToolTest):
    def sides(self, *words):
        return [line["side"] for line in self.tsbm("info", "--json", *words).lines]

    def test_the_nearest_wins_and_the_search_stops_at_a_repository(self):
        for name in ("repo/a.png", "repo/b/a.png", "repo/b/c/a.png", "repo/b/c/b.png"):
            self.write(name, CONE)
        self.write("repo/b/s.gih", gih([("x", 16, cone(16, 255))] * 2))
        self.write(".tsbm-options", "--side 1")
        self.assertEqual(self.sides("repo"), [1] * 6)
        self.write("repo/.git", "gitdir: elsewhere")
        self.write("repo/b/.tsbm-options", "--side 8 --bits 8".encode("utf-16"))
        self.write("repo/b/c/.tsbm-options", "--side 4")
        self.write("repo/b/c/b.png.tsbm-options", "--side 2")
        self.write("repo/b/s.gih.tsbm-options", "--side 32")
        self.write("repo/b/s.gih#2.tsbm-options", "--side 64")
        self.assertEqual(self.sides("repo"), [16, 8, 4, 2, 32, 64])
        self.assertEqual(self.sides("repo/b/c/../../a.png", self.dir / "repo/b/a.png"), [16, 8])
        self.assertEqual(self.sides("repo/b", "--side", "1"), [1] * 5)
        inside = self.call("bash", "-c", "cd repo/b/c && tsbm info a.png --json")
        self.assertEqual((inside.json["side"], inside.json["bits"]), (4, 8))
        self.assertIn("../.tsbm-options and .tsbm-options", inside.err)

    def test_is_named_once_and_leaves_masks_alone(self):
        for name in "abc":
            self.write(f"in/{name}.png", CONE)
        self.write("in/.tsbm-options", "--flip-y")
        self.assertEqual(self.tsbm("encode", "in").err.count(".tsbm-options"), 1)
        self.assertEqual(self.tsbm("hash", "in/a.tsbm").err, "")
        self.assertEqual(self.tsbm("encode", "in/a.tsbm", "-o", "-").raw, self.read("in/a.tsbm"))
        self.write("in/.tsbm-options", "\n--flip")
        self.assertIn("in/.tsbm-options:2: ", self.tsbm("hash", "in/a.png", status=3).err)


class Flags(ToolTest):
    def samples(self, *words):
        return mask_samples(self.tsbm("encode", *words, "-o", "-").raw)

    def test_a_crop_of_elevation_with_voids(self):
        self.write("a.asc", asc([[9000, 9000, 9000], [9000, 200, 300], [9000, -9999, 600]]))
        crop = ("a.asc", "--crop", "1,1,2x2")
        self.assertEqual(self.samples(*crop, "--range", "auto"), [0, 16384, 0, 65535])
        self.write("a.asc.tsbm-options", "--range auto")
        self.assertEqual(self.samples(*crop, "--range", "0:1000"), [13107, 19661, 0, 39321])
        self.assertEqual(self.tsbm("info", *crop, "--json").json["range"], [200, 600])
        self.assertEqual(self.samples(*crop, "--channel", "luma"), [0, 16384, 0, 65535])
        self.assertIn("voids: 1 ", self.tsbm("encode", *crop).err)
        self.tsbm("check", *crop, "--strict", "--allow", "hard-border")
        self.assertIn("3x3", self.tsbm("hash", "a.asc", "--crop", "2,2,2x2", status=3).err)
        for wrong in ("--crop=1,1", "--crop=-1,0,2x2", "--range=all", "--zero=2", "--allow=all"):
            self.tsbm("hash", "a.asc", wrong, status=2)

    def test_heights_packed_in_rgb(self):
        metres = [1000 + u / 16 for u in cone(64)]
        packed = [part for h in metres for part in struct.pack(">I", int((h + 32768) * 256))[1:]]
        self.write("tile.png", png(64, 64, packed))
        self.assertRegex(self.tsbm("hash", "tile.png").err, "packed-rgb: .*terrarium")
        self.assertEqual(self.samples("tile.png", "--channel", "terrarium", "--range",
                                      f"1000:{1000 + 65535 / 16}"), cone(64))

    def test_auto_invert_zero_and_an_alpha_that_is_not_there(self):
        self.write("ink.png", CONE)
        self.write("paper.png", png(16, 16, [255 - s for s in cone(16, 255)]))
        for name in ("ink.png", "paper.png"):
            self.assertEqual(self.samples(name, "--auto-invert"), cone(16, 255))
        self.write("strip.png", png(4, 2, [255] * 8))
        for share in ("0.25", "25%"):
            self.assertEqual(self.samples("strip.png", "--zero", share)[::4],
                             [16384, 65535, 65535, 16384])
        self.assertIn("no alpha", self.tsbm("hash", "ink.png", "--channel", "alpha").err)
        self.write("opaque.png", png(2, 1, [9, 255, 200, 255]))
        self.assertIn("opaque", self.tsbm("hash", "opaque.png", "--channel", "alpha").err)
        self.write("clear.png", png(2, 1, [9, 255, 200, 0]))
        self.assertEqual(self.tsbm("hash", "clear.png", "--channel", "alpha").err, "")

    def test_an_allowed_finding_is_neither_printed_nor_a_failure(self):
        self.write("in/a.png", png(16, 16, [255 - s for s in cone(16, 255)]))
        self.assertEqual(self.tsbm("encode", "in/a.png", "--allow", "inverted").err, "")
        self.assertEqual(self.tsbm("check", "in", "--strict", "--allow", "inverted", "--json",
                                   status=1).lines[1]["findings"], ["hard-border"])
        self.write("in/.tsbm-options", "--allow hard-border,faint")
        checked = self.tsbm("check", "in", "--strict", "--allow", "inverted")
        self.assertEqual(checked.out, "in/a.png: OK\nin/a.tsbm: OK\n")
        self.assertNotIn("no effect", checked.err)

    def test_a_finding_that_only_informs_does_not_fail(self):
        self.write("a.png", png(16, 16, cone(16, 9)))
        self.assertIn("faint", self.tsbm("check", "a.png", "--strict").out)


class Advice(ToolTest):
    def advised(self, text):
        return re.search(r"(?:try|give) (--[^,]*)", text)[1].split()

    def test_voids_that_the_file_does_not_declare_get_a_range_without_them(self):
        rows = [[500 + x + 2 * y for x in range(32)] for y in range(32)]
        self.write("a.asc", asc(rows))
        self.assertEqual(self.tsbm("hash", "a.asc", "--range", "auto").err, "")
        for void in (0, 65535):
            rows[9][:4] = [void] * 4
            self.write("a.asc", asc(rows))
            words = self.advised(self.tsbm("hash", "a.asc", "--range", "auto").err)
            self.assertEqual(words, ["--range", "500:593"])

    def test_a_range_that_misses_the_heights_is_named(self):
        self.write("a.asc", asc([[200, 300], [400, 600]]))
        for wrong in ("0:100", "700:900"):
            self.assertIn("--range auto", self.tsbm("hash", "a.asc", "--range", wrong).err)
        self.assertEqual(self.tsbm("hash", "a.asc", "--range", "0:300").err, "")

    def test_a_fade_leaves_something_of_a_tiny_mask(self):
        for width, height in ((1, 1), (2, 2), (3, 3), (40, 1), (9, 9)):
            self.write("a.png", png(width, height, [255] * width * height))
            words = self.advised(self.tsbm("check", "a.png").out)
            self.assertEqual(self.tsbm("check", "a.png", *words).out, "a.png: OK\n")

    def test_a_mid_gray_mask_is_not_sent_round_again(self):
        self.write("a.png", png(16, 12, [110 + i % 37 for i in range(16 * 12)]))
        self.tsbm("encode", "a.png", *self.advised(self.tsbm("check", "a.png").out))
        said = self.tsbm("check", "a.tsbm", "--json").json["messages"]
        self.assertRegex(said["hard-border"], r"^slight: .* under zero=0\.\d+; --allow")


class EncodeCheck(ToolTest):
    def test_tells_missing_from_stale_and_writes_nothing(self):
        self.write("in/a.png", CONE)
        self.write("in/s.gih", gih([("x", 16, cone(16, 255))]))
        check = ("encode", "in", "-o", "out/", "--check")
        self.assertEqual(self.tsbm(*check, status=1).out.count("MISSING"), 2)
        self.assertFalse((self.dir / "out").exists())
        self.tsbm(*check[:-1])
        self.assertEqual(self.tsbm(*check).out.count(": OK"), 2)
        self.write("in/a.png.tsbm-options", "--flip-y")
        self.assertEqual([line["changed"] for line in self.tsbm(*check, "--json", status=1).lines],
                         [True, False])
        self.assertEqual(self.read("out/a.tsbm"), mask(16, cone(16, 255), 8))
        self.write("out/a.tsbm", "no mask at all")
        self.assertIn("out/a.tsbm: STALE", self.tsbm(*check, status=1).out)
        self.tsbm("encode", "in/a.png", "-o", "-", "--check", status=2)


class NativeDiff(ToolTest):
    def differences(self, *words, status=1):
        found = self.tsbm("diff", "--native", "--json", *words, status=status).json
        return [found[key] for key in ("differing", "max_difference", "col", "row")]

    def test_finds_the_very_sample_that_fitting_would_blur(self):
        self.write("a.png", png(5, 3, [9] * 15, 16))
        self.write("b.png", png(5, 3, [9] * 13 + [10, 9], 16))
        self.write("c.png", png(3, 5, [9] * 15, 16))
        self.assertEqual(self.differences("a.png", "b.png"), [1, 1, 3, 2])
        self.assertEqual(self.differences("a.png", "c.png"), [None] * 4)
        self.assertEqual(self.differences("a.png", "c.png", "--crop", "0,0,3x3", status=0)[0], 0)
        self.assertIn("--native", self.tsbm("diff", "a.png", "a.png").err)

    def test_looks_at_every_channel(self):
        self.write("a.png", png(2, 1, [1, 2, 3, 255, 9, 5, 6, 255]))
        self.write("b.png", png(2, 1, [1, 2, 3, 9, 5, 8]))
        self.assertEqual(self.differences("a.png", "b.png"), [1, 514, 1, 0])
        self.differences("a.png", "b.png", "--channel", "red", status=0)

    def test_heights_share_one_scale(self):
        self.write("a.asc", asc([[0, 100, 50]]))
        self.write("b.asc", asc([[0, 200, 100]]))
        for words in ([], ["--range", "auto"], ["--range", "0:200"]):
            self.assertEqual(self.differences("a.asc", "b.asc", *words), [2, 32767, 1, 0])
        self.write("c.r32", struct.pack("<4f", -5, -5, -5, -5))
        self.differences("c.r32", "c.r32", status=0)
        self.write("c.asc", asc([[0, 100, 50.0001]]))
        self.assertEqual(self.differences("a.asc", "c.asc"), [1, 1, 2, 0])
        self.differences("a.asc", "c.asc", "--tolerance", "1", status=0)
