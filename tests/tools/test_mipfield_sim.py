"""mipfield sim and layout."""

import random
import resource
import subprocess

from harness import BIN, ROOT, SAMPLES, ToolTest, posix_only

EIGHT_PAGES = """\
                 Mip
       +           0
   +-------+       1
 #---+   .---#     2
#-# #-. .-. #-#    3
a a a       b b
0 1 2 3 4 5 6 7  Page
"""

MARKED = """\
                                                                 Mip
                               1                                   0
               1-------------------------------1                   1
       1---------------1               1---------------1           2
   1-------1       1-------1       1-------1       *-------1       3
 1---1   1---1   1---1   1---1   1---1   1---1   1---1   1---1     4
1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1 1-1    5
                    1 1 1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 2 2 3 3
0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1  Page
"""


def mips(used, combine):
    levels = [used]
    while len(levels[0]) > 1:
        levels.insert(0, [combine(levels[0][i:i + 2]) for i in range(0, len(levels[0]), 2)])
    return ["".join("01"[bit] for bit in level) for level in levels]


class Sim(ToolTest):
    def sim(self, pages, *words, **how):
        return self.mipfield("sim", "--pages", pages, *words, **how)

    def test_diagram(self):
        self.assertIn(EIGHT_PAGES, self.sim(8, "alloc a 3", "reserve b 6 2").out)

    def test_ragged_tree_with_a_key(self):
        out = self.sim(5, "alloc tex 3", "reserve t 4 1").out
        self.assertIn("    +        0\n   +----#    1\n #---+  #    2\n#-# #-. #    3\n"
                      "a a a   t\n", out)
        self.assertRegex(out, r"a  pages 0 to 2 +tex\n")

    def test_json_against_a_model(self):
        dice = random.Random(1)
        used, live, script, results = [False] * 301, {}, [], []
        for name in range(400):
            if live and dice.random() < 0.4:
                gone = dice.choice(sorted(live))
                first, count = live.pop(gone)
                used[first:first + count] = [False] * count
                script.append(f"free n{gone}")
            else:
                count, align = dice.randint(1, 20), dice.choice([1, 2, dice.randint(1, 60)])
                first = next((page for page in range(0, 302 - count, align)
                              if not any(used[page:page + count])), None)
                if first is not None:
                    live[name] = first, count
                    used[first:first + count] = [True] * count
                script.append(f"alloc n{name} {count} align {align}")
            results.append(first)
        run = self.sim(301, "--json", "--script", "-", stdin="\n".join(script))
        self.assertIn("only 32 alignments", run.err)
        got = run.json
        self.assertEqual(got["results"], results)
        self.assertEqual((got["any"], got["all"]), (mips(used, any), mips(used, all)))
        self.assertEqual((got["used"], got["free"]), (sum(used), 301 - sum(used)))
        self.assertEqual(got["largest_free"], max(map(len, got["any"][-1].split("1"))))

    def test_no_room_is_a_result_with_a_reason(self):
        ops = ["reserve a 4 1", "alloc b 8", "alloc b 5", "resize b 1", "free b", "reserve c 2 4",
               "reserve c 7 2", "show", "alloc d 1", "alloc e 2 align 4", "resize d 5",
               "resize d 4", "free a"]
        self.assertEqual(self.sim(8, *ops, "--json").json["results"],
                         [4, None, None, None, None, None, None, 0, None, None, 0, 4])
        out = self.sim(8, *ops).out
        for reason in ["too full: 7 pages free", "fragmented: 7 pages free, largest run 4",
                       "had failed", "past the end", "no aligned place", "adds pages 1 to 3"]:
            self.assertIn(reason, out)
        self.assertEqual(out.count("page 4 is in use"), 2)

    def test_top_padded_and_pages(self):
        ops = ["alloc a 3 top", "alloc b 2 TOP align 4", "pages 13", "pages 20", "alloc top 4 top",
               "reserve c 3 1", "alloc d 2 align 4 padded", "alloc e 2 align 4", "free top",
               "pages 16", "alloc f 2 align 2 padded", "alloc g 3 align 2 padded",
               f"pages {2**32 + 1}"]
        got = self.sim(16, *ops, "--json").json
        self.assertEqual(got["results"], [13, 8, None, 20, 16, 3, None, 0, 16, 16, 4, None, None])
        self.assertEqual((got["pages"], got["allocator"]), (16, "first-fit"))
        out = self.sim(16, *ops).out
        for text in ["alloc b 2 align 4 top", "page 13 is in use", "the heap has 20 pages",
                     "no padded place", "past the limit"]:
            self.assertIn(text, out)

    def test_defrag_keeps_budgets_and_alignments_and_gathers_an_aged_heap(self):
        dice = random.Random(3)
        script, live, aligns = [], {}, {}
        for name in map(str, range(3000)):
            live[name], aligns[name] = int(65 ** dice.random()), dice.choice([1, 1, 1, 3, 4])
            script.append(f"alloc {name} {live[name]} align {aligns[name]}")
            while sum(live.values()) > 3000:
                del live[gone := dice.choice(sorted(live))]
                script.append(f"free {gone}")

        def run(*more):
            return self.sim(4096, "--json", "--script", "-", stdin="\n".join([*script, *more])).json

        def places(report):
            return {one["name"]: one["first_page"] for one in report["allocations"]}

        aged, got = run(), run("defrag 0", "defrag 40", "defrag", "defrag")
        used, where = bytearray(map(int, aged["any"][-1])), places(aged)
        for move in got["moves"]:
            name, old, new, count = (move[key] for key in ["name", "from", "to", "pages"])
            self.assertEqual((where[name], live[name], new % aligns[name]), (old, count, 0))
            self.assertEqual(used[new:new + count], bytes(count))
            used[new:new + count], used[old:old + count] = b"\1" * count, bytes(count)
            where[name] = new
        self.assertEqual(where, places(got))
        none, few, rest, again = got["results"][-4:]
        self.assertEqual((none, few + rest, again), (0, sum(m["pages"] for m in got["moves"]), 0))
        self.assertTrue(0 < few <= 40)
        self.assertLess(aged["largest_free"], 0.7 * aged["free"])
        self.assertGreater(got["largest_free"], 0.85 * got["free"])

    def test_defrag_lifts_what_would_overlap_itself(self):
        out = self.sim(11, "reserve a 3 4", "defrag", "defrag").out
        self.assertRegex(out, r"moves 8 pages\n +a +from pages 3 to 6, to page 7\n"
                              r" +a +from pages 7 to 10, to page 0\ndefrag +moves nothing")

    def test_defrag_never_takes_away_room(self):
        for defrag in ["defrag", "defrag 2", "defrag 6"]:
            got = self.sim(16, "reserve b 6 6", "reserve c 14 2", defrag, "alloc d 6", "--json")
            self.assertIsNotNone(got.json["results"][-1])

    def test_a_move_needs_free_pages(self):
        ops = ["alloc a 3", "reserve b 8 1", "move a 2", "move a 6", "move a 10", "move a 4"]
        got = self.sim(12, *ops, "alloc c 4", "--json").json
        self.assertEqual(got["results"], [0, 8, None, None, None, 3, 0])
        self.assertEqual(got["moves"], [{"name": "a", "from": 0, "to": 4, "pages": 3}])
        self.assertRegex(self.sim(12, *ops).out, r"move a 2 .*page 2 is in use\n"
                                                 r"move a 6 .*page 8 is in use\n.*past the end")

    def test_the_frozen_recording(self):
        got = self.sim(1, "--script", ROOT / "tests/frozen/v2/recorded.ops", "--json").json
        self.assertEqual(got["results"], [16, 2, 12, 4, 2, 9, 0])

    def test_other_allocators(self):
        steps = ["--steps", 2000, "--json"]
        self.assertEqual(self.sim(300, *steps, "--allocator", "plain").json,
                         {**self.sim(300, *steps).json, "allocator": "plain"})
        got = self.sim(300, *steps, "--allocator", "gap").json
        pages = [one["first_page"] + i for one in got["allocations"] for i in range(one["pages"])]
        self.assertEqual(sorted(pages), [i for i, bit in enumerate(got["any"][-1]) if bit == "1"])
        # Gap takes the hole that fits best, and first-fit the lowest.
        ops = ["alloc a 5", "alloc b 1", "alloc c 2", "alloc d 1", "free a", "free c", "alloc e 2"]
        for name, first in [("gap", 6), ("first-fit", 0)]:
            got = self.sim(9, *ops, "pages 20", "resize d 3", "--allocator", name, "--json").json
            self.assertEqual(got["results"][-3:], [first, 20, 8])
        for name, line in [("gap", "reserve a 1 1"), ("gap", "alloc a 1 top"), ("plain", "defrag"),
                           ("plain", "pages 9"), ("plain", "alloc a 1 padded")]:
            self.assertIn("use --allocator first-fit",
                          self.sim(8, line, "--allocator", name, status=3).err)
        self.assertIn("plain or gap", self.sim(8, "--allocator", "buddy", status=2).err)
        self.assertIn("2^24", self.sim(2**24 + 1, "--allocator", "plain", status=3).err)

    def test_gap_defragments_an_aged_heap(self):
        dice, live, script, used = random.Random(5), {}, [], 0
        for number in range(12_000):
            if used < 0.8 * 65536:
                live[f"n{number}"] = count = int(257 ** dice.random())
                script.append(f"alloc n{number} {count}")
                used += count
            else:
                script.append(f"free {(name := dice.choice(list(live)))}")
                used -= live.pop(name)
        self.write("aged.ops", "\n".join(script))
        self.write("both.ops", "\n".join([*script, "defrag", *(f"free {name}" for name in live)]))
        gap = ["--allocator", "gap", "--json"]
        aged = self.sim(65536, "--script", "aged.ops", "--save", "aged.heap", *gap).json
        self.assertLess(aged["largest_free"], 0.75 * aged["free"])
        self.assertEqual(self.sim(65536, "--script", "both.ops", *gap).json["used"], 0)

        got = self.mipfield("sim", "--restore", "aged.heap", "defrag", *gap).json
        taken = bytearray(map(int, aged["any"][-1]))
        for move in got["moves"]:
            old, new, count = (move[key] for key in ["from", "to", "pages"])
            self.assertEqual(taken[old:old + count] + taken[new:new + count],
                             b"\1" * count + bytes(count))
            taken[new:new + count], taken[old:old + count] = b"\1" * count, bytes(count)
        self.assertEqual(taken, bytearray(map(int, got["any"][-1])))
        self.assertGreater(got["largest_free"], 0.85 * got["free"])

    def test_either_allocator_opens_what_was_saved(self):
        frozen = ROOT / "tests/frozen/v2/pages.heap"
        for name in ["first-fit", "gap"]:
            words = ["sim", "--restore", frozen, "--allocator", name, "--json"]
            got = self.mipfield(*words, "--save", f"{name}.heap").json
            self.assertEqual(self.read(f"{name}.heap"), frozen.read_bytes())
            self.assertEqual([list(one.values()) for one in got["allocations"]],
                             [["a1", 0, 3], ["a2", 3, 1], ["a3", 200, 70000], ["a4", 2999999, 1]])
            self.assertEqual(self.mipfield(*words, "free a3", "resize a2 900").json["used"], 904)

    def test_saving_and_restoring_refuse_with_a_cause(self):
        good = (ROOT / "tests/frozen/v2/pages.heap").read_bytes()
        huge = (ROOT / "tests/frozen/heap2/bytes.heap").read_bytes()
        for data, cause in [(b"alloc a 1", "not a saved heap"), (good[:-1], "shorter"),
                            (good[:-1] + b"?", "damaged"), (huge, "2^32")]:
            self.write("bad.heap", data)
            err = self.mipfield("sim", "--restore", "bad.heap", status=3).err
            self.assertIn("bad.heap", err)
            self.assertIn(cause, err)
        self.assertIn("--force", self.sim(8, "show", "--save", "bad.heap", status=4).err)
        self.assertEqual(self.read("bad.heap"), huge)
        for words in [["--restore", "bad.heap"], ["--save", "-"], ["--save", "a.png"],
                      ["--save", "a.heap", "--allocator", "plain"]]:
            self.sim(8, *words, status=2)

    def test_explain(self):
        ops = ["reserve a 1 3", "alloc b 2", "--explain"]
        out = self.sim(8, *ops).out
        self.assertIn("   +-------.       1\n +---#   ?---?     2\n.-# ?-? ?-? ?-?    3\n"
                      "        ^ ^\n", out)
        self.assertRegex(out, r"# 2,1 +pages 2 to 3 +ALL: start again at page 4\n")
        self.assertIn("read 7 of 15 slots", out)
        self.assertEqual(self.sim(8, *ops, "--json").json["visited"],
                         [None, [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [2, 1], [1, 1]]])
        self.assertIn(" more\n", self.sim(2**32, *ops).out)
        self.sim(8, *ops, "--allocator", "gap", status=2)

    def test_a_wrong_line_is_named(self):
        for line, cause in [("aloc b 1", "did you mean 'alloc'"), ("alloc b", "NAME COUNT"),
                            ("alloc b 0", "count"), ("alloc b 1 align 0", "alignment"),
                            ("reserve b -1 1", "first page"), ("free b", "unknown name 'b'"),
                            ("alloc b 1 top top", "top|padded"), ("alloc b 1 align", "align N"),
                            ("pages", "pages N"), ("pages 0", "count"), ("defrag all", "budget"),
                            ("alloc a 1", "still live"), ('alloc "b 1', "quote")]:
            self.write("bad.ops", f"alloc a 1\n\n{line}\n")
            err = self.sim(8, "--script", "bad.ops", status=3).err
            self.assertIn("bad.ops:3: ", err)
            self.assertIn(cause, err)
        self.assertIn("in quotes", self.sim(8, "alloc", "a", "3", status=3).err)
        self.sim(8, "--script", "absent.ops", status=4)

    def test_scripts_as_editors_save_them(self):
        text = "# Two runs\r\nALLOC\ta 3\r\n\r\nAlloc b 2 ALIGN 4 # aligned"
        for encoding in ["utf-8-sig", "utf-16"]:
            data = text.encode(encoding)
            for source, stdin in [(self.write("a.ops", data), None), ("-", data)]:
                got = self.sim(8, "--json", "--script", source, stdin=stdin).json
                self.assertEqual(got["results"], [0, 4])

    def test_standard_input_is_answered_line_by_line(self):
        with subprocess.Popen([BIN / "mipfield", "sim", "--pages", "8", "--script", "-"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sim:
            for line, answer in [("alloc a 3", "takes pages 0 to 2"), ("free a", "frees")]:
                print(line, file=sim.stdin, flush=True)
                self.assertIn(answer, sim.stdout.readline())
            sim.communicate()
        self.assertEqual(sim.returncode, 0)

    def test_the_demonstration_follows_its_seed(self):
        out = self.sim(32).out
        self.assertEqual(out, self.sim(32).out)
        self.assertNotEqual(out, self.sim(32, "--seed", 2).out)
        for lesson in ["takes", "frees", "no room", "^"]:
            self.assertIn(lesson, out)
        for pages in [1, 2, 1000]:
            self.assertEqual(len(self.sim(pages, "--steps", 500, "--json").json["results"]), 500)

    def test_changed_slots_stand_out_on_a_terminal(self):
        command = [BIN / "mipfield", "sim", "--pages", 4, "--each", "alloc a 1", "alloc b 1"]
        first, second = self.on_terminal(*command).split("alloc b")
        self.assertEqual((first.count("\x1b[1;7m"), second.count("\x1b[1;7m")), (3, 2))
        self.assertNotIn("\x1b", self.on_terminal(*command, env={"NO_COLOR": "1"}))

    def test_large_trees_fit_and_open(self):
        out = self.sim(1 << 20, "reserve far 1000000 3").out
        self.assertLessEqual(max(map(len, out.splitlines())), 80)
        self.assertIn("--focus 5,30", out)
        out = self.sim(1 << 20, "reserve far 1000000 3", "--focus", "17,125000").out
        self.assertIn("#-# #-. .-. .-.   20\nf f f\n", out)
        self.assertNotIn("any", self.sim(65537, "alloc a 1", "--json").json)
        self.sim(8, "--focus", "4,0", status=2)

    def test_page_counts(self):
        self.sim(0, status=2)
        self.sim(2**32 + 1, status=3)
        self.assertIn("--pages", self.mipfield("sim", status=2).err)

    @posix_only("limit on addresses")
    def test_too_little_memory_is_a_message(self):
        if b"__asan_init" in (BIN / "mipfield").read_bytes():
            return  # ASan cannot start under a limit on addresses.
        err = self.sim(2**32, status=4, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (1 << 28, 1 << 28))).err
        self.assertIn("out of memory", err)

    def test_the_sample_script(self):
        got = self.sim(16, "--script", SAMPLES / "fragment.ops", "--json").json
        self.assertEqual(got["results"], [0, 4, 8, 12, 0, 8, None, 4, 0, 8, 0, 10])


class Layout(ToolTest):
    def layout(self, pages, *words, **how):
        return self.mipfield("layout", "--pages", pages, *words, **how)

    def test_thirty_two_pages(self):
        self.assertIn(MARKED, self.layout(32, "--mark", "3,6,0").out)
        got = self.layout(32, "--mark", "3,6,0", "--json").json
        self.assertEqual((got["levels"], got["elements"]), (6, 10))
        self.assertEqual(got["mark"], {"first_page": 24, "pages": 4, "element": 3, "mask": 64})
        self.assertEqual(self.layout(32, "--bits", 2, "--json").json["elements"], 17)

    def test_ragged_mips(self):
        got = self.layout(5, "--bits", 3, "--mark", "1,1,2", "--json").json
        self.assertEqual([(m["mip"], m["slots"], m["offset"], m["elements"]) for m in got["mips"]],
                         [(0, 1, 0, 1), (1, 2, 1, 1), (2, 3, 2, 2), (3, 5, 4, 3)])
        self.assertEqual(got["mark"], {"first_page": 4, "pages": 1, "element": 1, "mask": 32})

    def test_the_largest_needs_no_storage(self):
        self.assertEqual(self.layout(2**32, "--bits", 8, "--json").json["elements"], 2**33 - 1)

    def test_marks_that_do_not_exist(self):
        for mark in ["6,0,0", "3,8,0", "3,6,1", "3,6", "a,b,c"]:
            self.assertIn("--mark", self.layout(32, "--mark", mark, status=2).err)
