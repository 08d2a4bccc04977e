"""Sets and packs, wherever a folder is taken, and their tips wherever a mask is."""

import os
import sys
import zipfile

from file_formats import cone, gih, mask, png, read_png, zipped
from harness import BIN, ToolTest

TIPS = [cone(16, peak) for peak in range(250, 238, -1)]


class SetTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("in/chalk.gih", gih([("x", 16, tip) for tip in TIPS]))
        self.hashes = [self.tsbm("hash", "--json", stdin=mask(16, tip, 8)).json["hash"]
                       for tip in TIPS]

    def listed(self, *words, **how):
        return [(line["path"], line.get("hash"))
                for line in self.tsbm("hash", "--json", *words, **how).lines]

    def names(self, pack):
        return {line["name"]: line["hash"] for line in self.tsbm("info", pack, "--json").lines}


class Sets(SetTest):
    def test_a_set_is_taken_as_a_folder_is_and_a_scan_finds_all_but_zips_and_packs(self):
        self.write("in/more.zip", zipped({"a.png": png(16, 16, TIPS[0])}))
        self.tsbm("pack", "in/chalk.gih#1", "-o", "in/one.tsbmpack")
        tips = [(f"in/chalk.gih#{n}", value) for n, value in enumerate(self.hashes, 1)]
        self.assertEqual(self.listed("in"), tips)
        self.assertEqual(self.listed("in/more.zip", "in/one.tsbmpack"),
                         [("in/more.zip#1", tips[0][1]), ("in/one.tsbmpack#1", tips[0][1])])
        for command in ("info", "check", "mips"):
            self.assertEqual(len(self.tsbm(command, "in/chalk.gih", "--json").lines), 12)
        self.assertEqual(len(self.tsbm("tree", "in/chalk.gih", "--json").json["allocations"]), 12)
        self.assertIn("12 masks", self.tsbm("show", "in/chalk.gih", "-o", "sheet.png").out)
        self.assertEqual(self.listed(stdin=self.read("in/chalk.gih"))[1], ("-#2", tips[1][1]))
        self.assertEqual(self.listed(stdin=self.read("in/one.tsbmpack")), [("-#1", tips[0][1])])

    def test_a_tip_is_taken_as_a_mask_is(self):
        tip = "in/chalk.gih#11"
        self.assertEqual(read_png(self.tsbm("decode", tip, "-o", "-").raw)[3], TIPS[10])
        self.write("eleven.tsbm", mask(16, TIPS[10], 8))
        self.tsbm("diff", tip, "eleven.tsbm")
        self.tsbm("diff", tip, "eleven.tsbm", "--native")
        self.tsbm("level-for", tip, "--cell", "1m")
        dab = self.tsbm("dab", tip, "--half-side", "4m", "--cell", "1m", "--json").json
        self.assertEqual((dab["path"], dab["hash"]), (tip, self.hashes[10]))
        self.write("one.gih", gih([("x", 16, TIPS[10])]))
        self.tsbm("diff", "one.gih", tip)
        self.assertIn("chalk.gih#12", self.tsbm("diff", "in/chalk.gih", tip, status=3).err)

    def test_a_wrong_number_is_named_and_a_file_of_that_name_wins(self):
        for number in ("0", "13", "9" * 30):
            self.assertIn("has 12", self.tsbm("hash", f"in/chalk.gih#{number}", status=3).err)
        self.tsbm("hash", "absent.gih#1", status=4)
        self.write("in/chalk.gih#2", mask(16, TIPS[5], 8))
        self.assertEqual(self.listed("in/chalk.gih#2")[0][1], self.hashes[5])
        self.assertEqual(self.listed("in/chalk.gih")[1][1], self.hashes[1])
        self.assertIn("not a set", self.tsbm("hash", "in/chalk.gih#2#1", status=3).err)

    def test_hash_lists_and_stroke_files_name_tips(self):
        listing = self.tsbm("hash", "in").out
        self.assertEqual(self.tsbm("hash", "-c", stdin=listing.replace("/", "\\")).out.count("OK"),
                         12)
        self.tsbm("hash", "--check", "-", "in/chalk.gih", stdin=listing)
        self.tsbm("pack", "in", "-o", "all.tsbmpack")
        self.write("third.tsbm", mask(16, TIPS[2], 8))

        def sculpt(name, *words):
            self.write("s/a.strokes",
                       f"cell 1m\nbrush mask={name} half-side=8m amount=900\ndab 8m,8m")
            return self.tsbm("sculpt", "s/a.strokes", "--size", "17x17", "-o", "-", *words).raw

        wanted = sculpt("../third.tsbm")
        for name in ("../in/chalk.gih#3", "..\\in\\chalk.gih#3", "../all.tsbmpack#3"):
            self.assertEqual(sculpt(name), wanted)
        for source in ("in", "in/chalk.gih", "all.tsbmpack"):
            self.assertEqual(sculpt(self.hashes[2], "--masks", source), wanted)

    def test_encode_writes_under_the_sets_name_whatever_its_entries_say(self):
        names = ["../../up.png", "/root.png", "a\\..\\..\\b: c?.png", "h\u00f6he.png"]
        self.write("in/odd.zip", zipped({name: png(16, 16, TIPS[0]) for name in names}))
        before = self.files()
        self.tsbm("encode", "in/odd.zip")
        self.assertEqual(sorted(set(self.files()) - set(before)), [
            "in/odd/001-up.tsbm", "in/odd/002-root.tsbm", "in/odd/003-b-c.tsbm",
            "in/odd/004-h\u00f6he.tsbm"])
        twins = self.tsbm("hash", "--duplicates", "in/odd.zip#1", "in/odd/001-up.tsbm")
        self.assertEqual(twins.out, "")
        records = self.tsbm("encode", "in", "-o", "out", "--json").lines
        outputs = [record["output"] for record in records]
        self.assertEqual(outputs, sorted(outputs))
        self.assertEqual([self.read(name) for name in outputs], [mask(16, t, 8) for t in TIPS])
        self.assertEqual(self.tsbm("encode", "in/chalk.gih#2", "-o", "-").raw, mask(16, TIPS[1], 8))
        self.tsbm("encode", "in/chalk.gih", "-o", "all.tsbm", status=2)

    def test_a_title_is_no_path_and_a_zip_within_a_zip_is_named(self):
        self.write("a.gih", gih([("x", 16, TIPS[0])]).replace(b"Chalk", b"Ink B/W", 1))
        self.write("b.zip", zipped({"a.gih": self.read("a.gih"), "c.zip": zipped({})}))
        self.assertIn("'c.zip' is a zip", self.tsbm("pack", "a.gih", "b.zip", "-o", "p").err)
        self.assertEqual(list(self.names("p")), ["a/001-Ink-B-W", "b/001-a"])

    def test_one_bad_tip_costs_only_itself(self):
        good = png(16, 16, TIPS[0])
        self.write("a.zip", zipped({"a.png": good, "b.png": good[:60], "c.png": good}))
        self.write("cut.zip", self.read("a.zip")[:40])
        self.assertEqual(self.listed("cut.zip", "a.zip", status=3), [
            ("cut.zip", None), ("a.zip#1", self.hashes[0]), ("a.zip#2", None),
            ("a.zip#3", self.hashes[0])])
        self.assertIn("a.zip#2", self.tsbm("pack", "a.zip", "-o", "a.tsbmpack", status=3).err)
        self.assertNotIn("a.tsbmpack", self.files())
        self.tsbm("encode", "a.zip", "-o", "rest/", status=3)
        self.tsbm("pack", "rest", "-o", "a.tsbmpack")
        self.assertEqual(list(self.names("a.tsbmpack")), ["a/001", "a/003-c"])

    def test_a_thousand_tips_take_the_memory_of_a_few(self):
        tip = gih([("x", 512, [])]).split(b"\n", 2)[2]
        with self.write("big.gih", b"big\n1000 ncells:1000\n").open("r+b") as sparse:
            sparse.seek(0, os.SEEK_END)
            for n in range(1000):
                sparse.write(tip + n.to_bytes(2, "big"))
                sparse.truncate(sparse.seek(512 * 512 - 2, os.SEEK_CUR))
        peak = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        with zipfile.ZipFile(self.dir / "big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z:
            z.write(self.dir / "big.gih", "big.gih")
        for words in (["hash", "big.gih"], ["pack", "big.zip", "-o", "a.tsbmpack"]):
            lines = self.call(sys.executable, "-c", peak, BIN / "tsbm", *words, "-j", "2",
                              env={"ASAN_OPTIONS": "quarantine_size_mb=8"}).out.splitlines()
            self.assertGreater(len(lines), 1000)
            self.assertLess(int(lines[-1]), 128 * 1024)  # The set has 250 MiB.


class Packs(SetTest):
    def test_holds_each_mask_once_under_all_its_names_whatever_the_threads(self):
        self.write("in/rocks/a.b.png", png(16, 16, TIPS[0]))
        self.write("deep.tsbm", mask(32, cone(32)))
        result = self.tsbm("pack", "in", "deep.tsbm", "-o", "a.tsbmpack", "--json", "-j", 4).json
        self.assertEqual(result, {"output": "a.tsbmpack", "masks": 13, "names": 14, "changed": True,
                                  "bytes": len(self.read("a.tsbmpack"))})
        names = self.names("a.tsbmpack")
        self.assertEqual([names["rocks/a.b"], names["chalk/002"]], self.hashes[:2])
        for inputs in (["deep.tsbm", "in"], ["a.tsbmpack"]):
            self.assertEqual(self.tsbm("pack", *inputs, "-o", "-", "-j", 1).raw,
                             self.read("a.tsbmpack"))
        self.tsbm("encode", "a.tsbmpack")
        self.assertEqual(self.read("a/013-deep.tsbm"), self.read("deep.tsbm"))
        self.assertEqual(self.read("a/014-a-b.tsbm"), mask(16, TIPS[0], 8))

    def test_two_masks_for_one_name_are_both_kept(self):
        self.write("two/hill.png", png(16, 16, TIPS[0]))
        self.tsbm("encode", "two")
        self.tsbm("pack", "two", "-o", "a.tsbmpack")
        self.assertEqual(self.names("a.tsbmpack"), {"hill": self.hashes[0]})
        self.write("two/hill.tsbm", mask(16, TIPS[1], 8))
        self.assertIn("hill~2", self.tsbm("pack", "two", "-o", "a.tsbmpack").err)
        self.assertEqual(self.names("a.tsbmpack"),
                         {"hill": self.hashes[0], "hill~2": self.hashes[1]})

    def test_replaces_only_a_pack_and_never_an_input(self):
        self.write("notes", "mine")
        self.tsbm("pack", "in", "-o", "notes", status=4)
        self.tsbm("pack", "in", "-o", "a.png", status=2)
        self.tsbm("pack", "absent", "-o", "a.tsbmpack", status=4)
        self.assertEqual(self.files(), ["in/chalk.gih", "notes"])
        for name, side in ("a", 16), ("b", 8):
            self.tsbm("pack", "in", "--side", side, "-o", f"{name}.tsbmpack")
        self.tsbm("pack", "a.tsbmpack", "in", "-o", "a.tsbmpack", status=4)
        self.call("bash", "-c", "tsbm pack -o *.tsbmpack", status=4)
        for _ in range(2):
            self.tsbm("pack", "a.tsbmpack", "b.tsbmpack", "-o", "both.tsbmpack")

    def test_a_damaged_mask_costs_only_itself(self):
        whole = self.tsbm("pack", "in", "-o", "-").raw
        self.write("a.tsbmpack", whole[:-9] + bytes([whole[-9] ^ 16]) + whole[-8:])
        found = [value for _, value in self.listed("a.tsbmpack", status=3)]
        self.assertEqual(found.count(None), 1)
        self.assertEqual(len(set(found) & set(self.hashes)), 11)
        self.write("a.tsbmpack", whole[:30])
        self.assertEqual(self.listed("a.tsbmpack", status=3), [("a.tsbmpack", None)])
