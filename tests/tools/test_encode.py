"""tsbm encode: what it decides, where it writes, and what it will not harm."""

import os
import resource
import struct

from file_formats import cone, mask, mask_samples, png
from harness import BIN, MODE_BITS, SAMPLES, ToolTest

CONE = png(16, 16, cone(16, 255))
CONE_MASK = mask(16, cone(16, 255), 8)


class OneImage(ToolTest):
    def test_writes_beside_the_image_and_says_what_it_decided(self):
        self.write("image.png", (SAMPLES / "image.png").read_bytes())
        self.assertIn("512x512 16-bit, alpha of 300x200 PNG, padded",
                      self.tsbm("encode", "image.png").out)
        result = self.tsbm("encode", "image.png", "--json").json
        self.assertIn(result.pop("hash"), self.call("xxhsum", "-H3", "image.tsbm").out)
        self.assertEqual(result, {
            "path": "image.png", "output": "image.tsbm", "side": 512, "bits": 16, "findings": [],
            "channel": "alpha", "resampled": True,
            "enlarged": 512 / 300, "changed": False, "old_hash": None})

    def test_pipes(self):
        self.assertEqual(self.tsbm("encode", "-", stdin=CONE).raw, CONE_MASK)
        self.assertEqual(self.tsbm("encode", "-", "-o", "/dev/stdout", stdin=CONE).raw, CONE_MASK)
        self.tsbm("encode", "-", "--json", stdin=CONE, status=2)
        self.write("a.png", CONE)
        self.assertIn("terminal", self.on_terminal(BIN / "tsbm", "encode", "a.png", "-o", "-"))

    def test_replaces_masks_and_nothing_else(self):
        self.write("a.png", CONE)
        old = self.tsbm("encode", "a.png", "--json").json["hash"]
        self.assertIn(f"was {old}", self.tsbm("encode", "a.png", "--invert").out)
        self.write("notes.tsbm", "TSBM notes")
        self.assertIn("--force", self.tsbm("encode", "a.png", "-o", "notes.tsbm", status=4).err)
        self.call("bash", "-c", "tsbm show -o a.png < a.png", status=4)
        self.assertEqual((self.read("notes.tsbm"), self.read("a.png")), (b"TSBM notes", CONE))
        self.tsbm("encode", "a.png", "-o", "notes.tsbm", "--force")
        self.assertEqual(self.read("notes.tsbm"), CONE_MASK)

    def test_writes_through_a_link_and_keeps_the_mode(self):
        self.write("a.png", CONE)
        self.write("real.tsbm", mask(1, [0])).chmod(0o640)
        (self.dir / "a.tsbm").symlink_to("real.tsbm")
        self.tsbm("encode", "a.png")
        self.assertEqual(self.read("real.tsbm"), CONE_MASK)
        self.assertEqual((self.dir / "real.tsbm").stat().st_mode & MODE_BITS, 0o640)

    def test_a_write_that_fails_halfway_leaves_the_old_mask_alone(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.write("a.png", CONE)
        self.write("old.tsbm", mask(1, [7]))
        for output in ("old.tsbm", "new.tsbm", "absent/a.tsbm"):
            failed = self.tsbm("encode", "a.png", "-o", output, status=4, preexec_fn=small_disk)
            self.assertIn(f"{output}: cannot write", failed.err)
        self.assertEqual(self.files(), ["a.png", "old.tsbm"])
        self.assertEqual(self.read("old.tsbm"), mask(1, [7]))

    def test_bad_input_gets_one_line_and_no_file(self):
        cases = {"words.png": b"no picture", "cut.png": CONE[:-20], "empty.png": b""}
        for name, content in cases.items():
            self.write(name, content)
            self.assertRegex(self.tsbm("encode", name, status=3).err, rf"\Atsbm: {name}: .+\n\Z")
        self.tsbm("encode", "absent.png", status=4)
        self.assertEqual(self.files(), sorted(cases))

    def test_an_oversize_file_is_refused_unread(self):
        for name, start in (("a.r16", b""), ("b.pgm", b"P5 262144 262144 65535\n")):
            with self.write(name, start).open("ab") as sparse:
                sparse.truncate(len(start) + 2 * 262144 ** 2)  # More than memory holds.
            self.assertIn("16385", self.tsbm("encode", name, status=3).err)

    def test_a_mask_is_skipped_unless_sent_elsewhere(self):
        self.write("a.tsbm", CONE_MASK)
        self.assertIn("1 skipped", self.tsbm("encode", "a.tsbm").err)
        self.tsbm("encode", "a.tsbm", "--bits", "16", "-o", "b.tsbm")
        self.assertEqual(self.read("b.tsbm"), mask(16, [257 * s for s in cone(16, 255)]))


class Findings(ToolTest):
    def test_a_likely_misread_is_printed_with_its_fix_but_not_fixed(self):
        paper = [255 - s for s in cone(16, 255)]
        two_shapes = [s for i, a in enumerate(cone(16, 255)) for s in (i * 7 % 256, a)]
        cases = [
            ("a.png", png(4, 4, [0] * 48), "blank", "--channel"),
            ("b.png", png(16, 16, paper), "inverted", "--invert"),
            ("c.png", png(16, 16, two_shapes), "two-shapes", "--channel"),
            ("d.r32", struct.pack("<256f", *cone(16, 900)), "scaled-float", "--range"),
            ("e.r16", struct.pack(">4096H", *cone(64)), "swapped-bytes", "--big-endian"),
        ]
        for name, content, code, fix in cases:
            self.write(name, content)
            for command in ("encode", "hash", "info", "mips", "show"):
                self.assertRegex(self.tsbm(command, name).err, f"{code}: .*{fix}")
        self.assertEqual(mask_samples(self.read("b.tsbm")), paper)
        self.assertEqual(self.tsbm("encode", "b.png", "--invert").err, "")
        self.assertIn("without --invert", self.tsbm("hash", "-", "--invert", stdin=CONE).err)

    def test_a_terminal_gets_lines_broken_between_words(self):
        self.write(f"{'long ' * 9}.png", png(3, 3, [0] * 9))
        screen = self.on_terminal(BIN / "tsbm", "encode", ".")
        self.assertLessEqual(max(map(len, screen.splitlines())), 80)
        self.assertIn("resampled", screen)

    def test_negative_floats_need_a_range(self):
        self.write("a.r32", struct.pack("<4f", -2, 0, 1, 2))
        self.assertIn("--range -2:2", self.tsbm("encode", "a.r32", status=3).err)
        self.tsbm("encode", "a.r32", "--range", "-2:2")
        self.assertEqual(mask_samples(self.read("a.tsbm")), [0, 32768, 49151, 65535])


class OptionsFile(ToolTest):
    def test_applies_under_the_command_line_however_it_was_saved(self):
        self.write("a.png", CONE)
        wanted = self.tsbm("hash", "a.png", "--invert", "--side", "8").out
        text = "# for the cliffs\r\n\t--INVERT\r\n\r\n--side=4  # small\r\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write("a.png.tsbm-options", text.encode(encoding))
            result = self.tsbm("hash", "a.png", "--side", "8")
            self.assertEqual(result.out, wanted)
            self.assertIn("a.png.tsbm-options", result.err)
        self.assertEqual(self.tsbm("encode", "a.png", "--json").json["side"], 4)

    def test_the_command_line_can_turn_a_flag_off(self):
        self.write("a.png", CONE)
        self.write("a.png.tsbm-options", "--invert")
        self.assertEqual(self.tsbm("encode", "a.png", "--invert=no", "-o", "-").raw, CONE_MASK)

    def test_options_that_would_have_no_effect_are_pointed_out(self):
        self.write("a.png", CONE)
        self.write("a.tsbm-options", "--invert")
        self.assertIn("a.tsbm-options: no image", self.tsbm("encode", ".").err)
        self.assertIn("no effect", self.tsbm("hash", "a.tsbm", "--invert").err)

    def test_a_wrong_line_is_named(self):
        self.write("a.png", CONE)
        for line in ("--invrt", "--side 5", "invert", "--side", "-o b.tsbm"):
            self.write("a.png.tsbm-options", f"--flip-y\n{line}\n")
            self.assertIn("a.png.tsbm-options:2: ", self.tsbm("encode", "a.png", status=3).err)


class Folders(ToolTest):
    def test_mirrors_in_order_and_rewrites_nothing(self):
        names = sorted(f"{folder}{n}.{'PNG' if n % 2 else 'png'}"
                       for folder in ("", "b/", "b c/d/") for n in range(12))
        for name in names + [".hidden.png", ".git/x.png"]:
            self.write(f"in/{name}", CONE)
        self.write("in/readme.txt", "text")
        self.write("in/5x.png", CONE[:50])
        (self.dir / "in/b/loop").symlink_to("..")

        first = self.tsbm("encode", "in", "-o", "out/", "-j", "8", "--json", status=3)
        self.assertEqual([line["path"] for line in first.lines],
                         sorted(f"in/{name}" for name in names + ["5x.png"]))
        self.assertIn("36 written, 0 unchanged, 1 failed, 3 skipped (1 .txt, 2 hidden)", first.err)
        masks = [self.dir / "out" / (name[:-3] + "tsbm") for name in names]
        for path in masks:
            self.assertEqual(path.read_bytes(), CONE_MASK)
            os.utime(path, (1, 1))
        again = [self.tsbm("encode", "in", "-o", "out", "-j", n, status=3) for n in (1, 8)]
        self.assertEqual(again[0].out, again[1].out)
        self.assertEqual({path.stat().st_mtime for path in masks}, {1})

    def test_two_images_for_one_mask_both_fail(self):
        for name in ("a.png", "a.tga", "b.png"):
            self.write(name, CONE)
        lines = self.tsbm("encode", ".", "b.png", "--json", status=3).lines
        self.assertEqual([line.get("error", {}).get("code") for line in lines],
                         ["output-clash", "output-clash", None])
        self.assertEqual(self.files(), ["a.png", "a.tga", "b.png", "b.tsbm"])
        self.tsbm("encode", ".", "-o", "all.tsbm", status=2)

    def test_a_closed_pipe_does_not_stop_the_work(self):
        for n in range(300):
            self.write(f"{n}.png", CONE)
        self.write("z.png", png(1, 1, [0]))
        self.call("bash", "-c", "set -o pipefail; tsbm encode . | true")
        self.assertEqual(len(self.files()), 602)
        self.call("bash", "-c", "set -o pipefail; tsbm check . --strict | true", status=1)

    def test_an_empty_folder_is_an_error(self):
        self.assertIn("no images", self.tsbm("encode", ".", status=3).err)

    def test_memory_is_bounded_when_large_masks_meet_many_threads(self):
        for n in range(12):
            with self.write(f"{n}.tsbm", b"TSBM\1\x08\0\x40").open("ab") as sparse:
                sparse.truncate(8 + 16384 * 16384)
        self.tsbm("hash", ".", "-j", "12")  # 3 GiB in all.
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 1536 * 1024)
