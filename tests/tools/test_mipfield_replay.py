"""mipfield replay."""

import random
import re
from xml.etree import ElementTree

from harness import BIN, SAMPLES, ToolTest

# In pages of 4K: a takes 0-1 and b 2. When a has gone, c does not fit its hole, and d does.
TABLE = "id,lower,upper,size\na,0,5,4097\nb,0,9,1\nc,5,9,12288\nd,5,9,8192\n"
SVG = "{http://www.w3.org/2000/svg}"


def peaks(report):
    return [report[key] for key in ["operations", "peak_live", "peak_end", "failed"]]


class Replay(ToolTest):
    def replay(self, text, *words, **how):
        self.write("t.csv", text)
        return self.mipfield("replay", "t.csv", *words, **how)

    def test_a_table_against_a_model(self):
        dice = random.Random(2)
        rows = [(lower := dice.randrange(-20, 60), lower + dice.randrange(1, 30),
                 dice.randrange(1, 200_000)) for _ in range(300)]
        events = sorted([(row[0], 1, i) for i, row in enumerate(rows)] +
                        [(row[1], 0, i) for i, row in enumerate(rows)])
        heap, firsts, live, end = bytearray(100_000), {}, 0, 0
        for _, taken, i in events:
            count = -(-rows[i][2] // 1000)
            first = firsts.setdefault(i, heap.find(bytes(count)))
            heap[first:first + count] = bytes([taken]) * count
            live, end = max(live, heap.count(1)), max(end, first + count)
        text = "id,lower,upper,size\n" + "".join("x,%d,%d,%d\n" % row for row in rows)
        got = self.replay(text, "--page-size", 1000, "--json").json
        self.assertEqual(peaks(got), [600, live, end, 0])
        self.assertAlmostEqual(got["fragmentation"], 1 - live / end)

    def test_tables_as_spreadsheets_save_them(self):
        reordered = "".join(",".join(line.split(",")[::-1]) + ",x\n" for line in TABLE.split())
        quoted = "".join('"' + line.replace(",", '","') + '"\r\n' for line in TABLE.split())
        for text in [TABLE, TABLE.upper(), TABLE.replace(",", "; "), reordered, quoted,
                     "# " + TABLE, "#,id,lower,upper,size" + TABLE[19:-1].replace("\n", "\n1,"),
                     "Alloc of level 3\nid, size and more\nBy, id, lower, upper, size\n" + TABLE,
                     TABLE + "# e,0,9,409600\n#note, this\n", TABLE.replace("\na", "\n#1"),
                     TABLE.replace("4097", "0.0041M"), TABLE.replace("id,lower", "buffer_id,begin"),
                     TABLE.replace(",", "\t").encode("utf-16"), TABLE.encode("utf-8-sig"),
                     "Level one,,,\n\n" + TABLE + ",,,\n# end\n", TABLE.replace(",5,", ",5.0,"),
                     TABLE.replace("8192", "8K").replace("a,", '"a,\n""1""",'),
                     TABLE + "id,lower,upper,size\nnone,1,2,0\nblank,1,2,\nnever,3,3,1\n"]:
            self.assertEqual(peaks(self.replay(text, "--json").json), [8, 6, 6, 0], text)

    def test_the_columns_of_minimalloc(self):
        text = "id,start,end,size,alignment,gaps\na,0,2,2,,1-1\nb,2,4,8,12\n"
        got = self.replay(text, "--page-size", 8, "--json")
        self.assertEqual(peaks(got.json), [4, 2, 4, 0])  # 24 bytes is the first aligned page.
        self.assertIn("gaps are not read", got.err)

    def test_the_first_failure_has_its_reason(self):
        got = self.replay(TABLE, "--pages", 5, "--json").json
        self.assertEqual(peaks(got), [8, 3, 3, 1])
        self.assertEqual([got["first_failure"][key] for key in ["line", "name", "free"]],
                         [4, "c", 4])
        self.assertIn("fragmented: 4 pages free, largest run 2",
                      self.replay(TABLE, "--pages", 5).out)

    def test_a_script_gets_room_for_all_but_not_for_overlaps(self):
        script = ("alloc a 1\nshow\nalloc b 2 align 5000\nresize b 9000\nreserve c 100000 1\n"
                  "reserve d 0 1\nfree d\n")
        got = self.mipfield("replay", "-", "--json", stdin=script).json
        self.assertEqual(peaks(got), [6, 9002, 100001, 1])

    def test_a_wrong_row_is_named(self):
        for row, cause in [("e,1,2,many", "size is 'many'"), ("e,1,2,-1", "size"),
                           ("e,1,2", "3 cells"), ("e,3,2,1", "before"), ("e,1,2,1,024", "cells"),
                           ("#5,x,2,1", "lower is 'x'"), ("e,1,2,1.5", "size"),
                           ("e,1,2,1.500K", "size"),
                           ("e,1,2,1.000", "plain digits"), ('"e,1,2,3', "quote"),
                           (f"e,1,2,{2**50}", "--page-size"), ("Total,10,32,24578", "total")]:
            err = self.replay(f"{TABLE}{row}\n", status=3).err
            self.assertIn("t.csv:6: ", err)
            self.assertIn(cause, err)
        self.replay(f"{TABLE}# a, b, c, d\nTotal,0,5,4096\n")
        self.assertIn("no column 'size'", self.replay("id,lower,upper\n", status=3).err)
        self.assertIn("no header", self.replay("a,0,5,4097\n", status=3).err)
        self.assertRegex(self.replay('{"a": [1, 2]}', status=3).err, "JSON.*script.*CSV")
        self.assertEqual(self.replay("free a", "--json", status=3).json["path"], "t.csv")

    def test_the_picture_has_a_box_for_each_allocation(self):
        self.replay(TABLE.replace("\nd,", "\n<d&\x1b\uffff>,"), "--svg", "t.svg")
        picture = ElementTree.parse(self.dir / "t.svg")
        boxes = {box[0].text: box for box in picture.iter(SVG + "rect") if len(box)}
        self.assertEqual(sorted(boxes), ["<d&\\x1b\ufffd>: pages 0 to 1", "a: pages 0 to 1",
                                         "b: page 2", "c: pages 3 to 5"])
        whole, late = boxes["b: page 2"], boxes["c: pages 3 to 5"]
        self.assertAlmostEqual(float(late.get("x")) / float(whole.get("width")), 5 / 9, 3)
        self.assertAlmostEqual(float(late.get("height")) / float(whole.get("height")), 3, 3)

    def test_the_picture_of_any_trace_is_small_and_valid(self):
        long = "id,lower,upper,size\n" + "".join(f"x,{i},{i + 99},9999\n" for i in range(30_000))
        for text in [long, "", "show", f"id,lower,upper,size\nx,{-2**63},{2**63 - 1},1"]:
            picture = self.replay(text, "--svg", "-").raw
            self.assertLess(len(picture), 200_000)
            self.assertEqual(ElementTree.fromstring(picture).tag, SVG + "svg")

    def test_the_picture_spares_the_trace(self):
        self.assertIn("--force", self.replay(TABLE, "--svg", "t.csv", status=4).err)
        self.replay(TABLE, "--svg", "absent/t.svg", status=4)
        self.assertEqual((self.files(), self.read("t.csv")), (["t.csv"], TABLE.encode()))

    def test_the_sample_trace(self):
        got = self.mipfield("replay", SAMPLES / "streaming.csv", "--page-size", "64K", "--pages",
                            900, "--json").json
        self.assertEqual(got["first_failure"]["name"], "gbuffer-resized")

    def test_compare_agrees_with_each_allocator_alone(self):
        trace = [SAMPLES / "streaming.csv", "--page-size", "64K"]
        for size in [[], ["--pages", 900]]:
            records = self.mipfield("replay", *trace, *size, "--compare", "--json").lines
            self.assertEqual([one["allocator"] for one in records], ["first-fit", "plain", "gap"])
            self.assertEqual(sum(one.pop("suits") is not None for one in records), 1)
            for one in records:
                self.assertEqual(one.pop("lacks"), [])
                self.assertGreater(min(one.pop("metadata_bytes"), one.pop("ns_per_call")), 0)
                self.assertEqual(one, self.mipfield("replay", *trace, *size, "--json",
                                                    "--allocator", one["allocator"]).json)
        self.mipfield("replay", *trace, "--compare", "--svg", "t.svg", status=2)
        self.assertIsNone(self.replay("", "--compare", "--json").lines[0]["ns_per_call"])

    def test_compare_stands_in_for_what_an_allocator_lacks(self):
        script = "pages 8\nreserve a 3 1\nalloc b 5\nalloc b 2 top\npages 9\ndefrag\n"
        got = [(one["peak_end"], one["failed"], one["lacks"])
               for one in self.replay(script, "--compare", "--json").lines]
        self.assertEqual(got, [(8, 1, []), (9, 0, ["pages", "top", "defrag"]),
                               (6, 0, ["reserve", "top"])])
        self.assertIn("plain has no 'defrag': it was left", self.replay(script, "--compare").out)

    def test_compare_ends_with_the_allocator_that_suits(self):
        # Of the holes of 5 and 2, gap puts a run of 2 in the second, and first-fit in the first.
        holes = "alloc a 5\nalloc b 1\nalloc c 2\nalloc d 1\nfree a\nfree c\nalloc e 2\n"
        for script, words, said in [
                (holes + "alloc f 5", [], "gap suits this trace: it needs a heap 36% smaller"),
                (holes + "alloc f 5", ["--pages", 9], "gap .* nothing, where first-fit refuses 1"),
                (holes + "free d\nalloc f 8", [], "first-fit suits this trace: .* 12% smaller"),
                (holes + "reserve f 20 1", [], "first-fit .* uses 'reserve', which gap lacks"),
                (holes, [], r".* it packs (and runs )?about as well"),
                ("show", [], "first-fit .* no calls")]:
            last = self.replay(script, "--compare", *words).out.splitlines()[-1]
            self.assertRegex(last, "^" + said)

    def test_compare_defragments_gap_too(self):
        script = "".join(f"alloc a{i} {1 + i % 3} align {1 + i % 2}\n" for i in range(90))
        script += "".join(f"free a{i}\n" for i in range(0, 90, 3)) + "defrag\nalloc b 20\nfree a1"
        gap = self.replay(script, "--compare", "--json").lines[2]
        alone = self.replay(script, "--allocator", "gap", "--json").json
        self.assertGreater(gap["moved"], 0)
        self.assertEqual({key: gap[key] for key in alone}, alone)

    def test_room_for_all_ends_where_the_script_sets_the_size(self):
        run = self.replay("alloc a 5000\npages 10\npages 5001\nalloc b 2\n", "--json")
        self.assertEqual(peaks(run.json), [4, 5000, 5000, 2])
        self.assertEqual(run.json["first_failure"]["reason"], "page 10 is in use")

    def test_top_needs_the_size_of_the_heap(self):
        self.assertIn("--pages", self.replay("alloc a 2 top\n", status=3).err)
        self.assertEqual(self.replay("alloc a 2 top\n", "--pages", 9, "--json").json["peak_end"], 9)

    def test_defrag_with_room_for_all_stays_within_the_peak(self):
        script = "".join(f"reserve a{i} {5 * i + 1} 4\n" for i in range(190))
        got = self.replay(script + "reserve z 960 9\nfree z\ndefrag\nalloc b 180\n", "--json").json
        self.assertEqual(got["peak_end"], 969)

    def test_the_picture_follows_a_move(self):
        picture = self.replay("reserve a 4 2\ndefrag\n", "--svg", "-").out
        self.assertEqual(re.findall("<title>(.*?)<", picture),
                         ["a: pages 4 to 5", "a: pages 0 to 1"])

    def test_the_gpu_sample_writes_a_trace(self):
        said = self.call(BIN.parent / "samples/gpu_heap", "gpu.csv").out
        made = int(re.search(r"(\d+) buffers were made", said)[1])
        got = self.mipfield("replay", "gpu.csv", "--page-size", "16K", "--json").json
        self.assertEqual((got["operations"] // 2 + got["skipped"], got["failed"]), (made, 0))

    def test_a_recording_replays_its_moves(self):
        script = "pages 8\nalloc a1 3\nalloc a2 2\nfree a1\nmove a2 0\nalloc a3 6\n"
        got = [(one["moved"], one["failed"], one["lacks"])
               for one in self.replay(script, "--compare", "--json").lines]
        self.assertEqual(got, [(2, 0, []), (0, 1, ["pages", "move"]), (0, 1, ["move"])])
