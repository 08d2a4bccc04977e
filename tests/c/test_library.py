"""The shared library: what it exports, how it takes bad arguments, and the C sample."""

import ctypes as c
import math
import os
from pathlib import Path

from harness import ROOT, SAMPLES
from header import CALLBACKS, CONSTANTS, FUNCTIONS, HANDLES, STRUCTS, SampleTest, base
import tsbm
from tsbm import _header, _native

LIBRARY = Path(os.environ["TSBM_LIBRARY"])
OPTIONAL = {"user", "options", "find_mask", "whole_bytes", "alignment_of", "window", "allow",
            "allowance",
            "tsbm_import_file name", "tsbm_set_open name", "tsbm_replay_make bounds"}

LENGTHS = {"byte_count", "capacity", "capacity_bytes", "mask_count", "point_count", "post_count",
           "alignment_count", "place_count"}


def declarations():
    """Each of the header's promises, in a line."""
    def types(declared):
        return ", ".join(kind for kind, _ in declared)

    for name, (result, parameters) in {**FUNCTIONS, **CALLBACKS}.items():
        yield f"{result} {name}({types(parameters)})"
    for name, fields in STRUCTS.items():
        yield from (f"{name}[{i}] is {kind} {field}" for i, (kind, field) in enumerate(fields))
    yield from (f"TSBM_{name} = {value}" for name, value in CONSTANTS.items() if name != "VERSION")


class Library(SampleTest):
    def test_it_exports_the_header_and_nothing_else(self):
        listed = self.call("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).out
        self.assertEqual(sorted(listed.split()), sorted(FUNCTIONS))
        self.assertIn("[libtsbm.so.1]", self.call("readelf", "-d", LIBRARY).out)

    def test_the_header_keeps_all_that_was_frozen(self):
        frozen = (ROOT / "tests/frozen/v2/c-interface.txt").read_text().splitlines()
        self.assertEqual(set(frozen) - set(declarations()), set())
        if CONSTANTS["VERSION"] == 1:
            self.assertEqual(set(declarations()) - set(frozen), set())

    def test_each_status_has_its_name(self):
        for status in tsbm.Status:
            name = status.name.lower().replace("_", "-")
            self.assertEqual(_native.lib.tsbm_status_name(status), name.encode())
        # One that the C++ library has gained belongs in the header too.
        for status in max(tsbm.Status) + 1, min(tsbm.Status) - 1, -2**31, 2**31 - 1:
            self.assertEqual(_native.lib.tsbm_status_name(status), b"unknown")

    def compile(self, program):
        self.call("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror",
                  f"-I{ROOT}/lib", program, LIBRARY, "-o", "a.out")

    def test_the_sample(self):
        self.compile(SAMPLES / "c/sculpt.c")
        self.check_sample("./a.out")

    def test_the_manual(self):
        for program in self.examples("c", "draw.c"):
            self.compile(program)
            self.check_example("./a.out")


class Arguments(SampleTest):
    """Calls each function that gives a status: well, and then with each argument spoiled."""

    def setUp(self):
        self.library = c.CDLL(str(LIBRARY))
        self.library.tsbm_message.restype = c.c_char_p

    def good_arguments(self, function):
        spec = tsbm.Spec(1, tsbm.Region(0, 0, 8, 8))
        masks, packer, pages = tsbm.Masks(), tsbm.Packer(), tsbm.Pages(64)
        mask = masks.import_pixels(memoryview(b"\1\2\3\4").cast("B", [2, 2]))
        packer.add("a", masks, mask)
        brush = tsbm.Brush(mask=mask, half_side=2, amount=0.1, spacing=1)
        point = tsbm.Point(3, 3)
        edit = tsbm.make_edit(spec, tsbm.EditKind.STROKE, brush, [point])
        options = tsbm.WorldOptions(load_tile=lambda *_: None, store_tile=lambda *_: None)
        edits, world = tsbm.Edits(spec), tsbm.World(spec, masks, options)
        edits.add(edit)
        world.apply(edit)
        world.apply(edit)
        world.undo()
        if function == "tsbm_world_put_back":
            world.take_back(1)
        host, guest = tsbm.Host(world), tsbm.Guest(tsbm.World(spec, masks))
        guest.world.begin_stroke(brush, point)
        host.connect(0)
        guest.connect()
        hello = guest.take_output()
        if function in ("tsbm_host_take_output", "tsbm_guest_receive"):
            host.receive(0, hello)
        guest.connect()
        if not function.startswith("tsbm_stroke_begin"):
            world.begin_stroke(brush, tsbm.Point(5, 5))
        pages.allocate(2)
        tile = tsbm.Tile("height", 0, 0)
        tip = b"GIMP-VBR\n1.0\nround\n10\n4\n0.5\n1\n0\n"
        files = {"tsbm_masks_decode": masks.encode(mask), "tsbm_import_pixels": b"1234",
                 "tsbm_import_file": b"P5 1 1 255 x", "tsbm_set_open": tip,
                 "tsbm_pack_open": packer.write(), "tsbm_edits_read": edits.log(),
                 "tsbm_edits_read_files": edits.log(),
                 "tsbm_world_restore_tile": world.save_tile(tile),
                 "tsbm_world_differences": tsbm.World(spec, masks).inventory(),
                 "tsbm_world_resume": world.inventory(),
                 "tsbm_world_from_heights": bytes(256), "tsbm_host_receive": hello,
                 "tsbm_pages_restore": pages.save()}
        if function in ("tsbm_world_load", "tsbm_saved_masks"):
            files[function] = world.save()
        if function == "tsbm_guest_receive":
            files[function] = host.take_output(0)
        lines = b"brush half-side=2m amount=99\ndab 3m,3m"
        data = files.get(function, edit)
        if function == "tsbm_world_paths":
            world = tsbm.World.from_strokes(
                "cell 1m\nheights 0m 9m\nbounds 0,0,8x8\nbrush half-side=1m mode=set "
                "amount=ground\npath grade=5% 1m,1m 6m,6m")
        by_type = {"masks": masks, "set": tsbm.BrushSet(tip), "pack": tsbm.Pack(packer.write()),
                   "packer": packer, "edits": edits, "world": world, "pages": pages,
                   "replay": tsbm.Replay(edits, masks),
                   "moved": _header.TYPES["tsbm_moved"](lambda *_: None),
                   "read_file": _header.TYPES["tsbm_read_file"](lambda *_: 0),
                   "brush": brush, "spec": spec, "region": spec.bounds, "tile": tile,
                   "point": dict(x=3, y=3), "pixels": dict(width=2, height=2, channels=1, type=1),
                   "mask_info": {}, "cost": {}, "run": {}, "world_state": {}, "pages_state": {},
                   "world_options": {}, "allowance": {}, "guest_state": {}, "allow": None,
                   "vector": dict(x=1, y=1, height=1), "host": host, "guest": guest,
                   "find_mask": None, "alignment_of": None}
        by_name = {"hash": mask, "name": b"a", "layer": b"height", "options": b"", "bytes": data,
                   "edit": data, "inventory": data, "byte_count": len(data), "capacity": 8192,
                   "capacity_bytes": 256, "post_count": 4096, "type": tsbm.Sample.FLOAT, "first": 9,
                   "size": c.sizeof(_native.struct("Brush")), "page_count": 99, "most_pages": 99,
                   "mask_count": 1, "point_count": 1, "alignment_count": 1, "count": 1,
                   "id": int("pages" not in function), "channels": 4, "place_count": 1,
                   "alignment": 1, "to": 20, "text": lines, "brush": lines.split(b"\n")[0]}

        def argument(kind, name):
            if kind.endswith("**"):
                return c.pointer(c.c_void_p())
            if name != "out" and base(kind)[5:] in by_type:
                value = by_type[base(kind)[5:]]
                struct = _header.TYPES.get(base(kind))
                made = (_native.fill(struct, **value) if isinstance(value, dict)
                        else _native.to_c(struct, value))
                return c.pointer(made) if isinstance(made, c.Structure) else made
            if kind.endswith("*"):
                given = by_name.get(name)
                return given if isinstance(given, bytes) else (c.c_uint64 * 16384)(2)
            return c.c_double(1) if kind == "double" else c.c_uint64(by_name.get(name, 0))

        self.handles = by_type
        return [argument(kind, name) for kind, name in FUNCTIONS[function][1]]

    def spoiled(self, function, kind, name, good):
        """(argument, status) for each way to get one argument wrong."""
        if not (kind.endswith("*") or kind in CALLBACKS):
            if name in ("capacity", "capacity_bytes", "post_count"):
                yield c.c_uint64(0), "SHORT_BUFFER"
            if name == "size":
                yield c.c_uint64(good.value - 4), "WRONG_SIZE"
            return
        if not {name, f"{function} {name}"} & OPTIONAL:
            yield None, "NULL_ARGUMENT"
        if base(kind) in HANDLES and not kind.endswith("**"):
            yield self.handles["masks" if name != "masks" else "world"], "WRONG_HANDLE"
        if STRUCTS.get(base(kind), [()])[0] == ("size_t", "size") and function != "tsbm_brush_init":
            for size in 0, good[0].size - 4, good[0].size + 8, 2**64 - 1:
                wrong = type(good[0]).from_buffer_copy(good[0])
                wrong.size = size
                yield c.pointer(wrong), "WRONG_SIZE"

    def test_null_a_wrong_size_or_handle_and_a_short_buffer_are_statuses(self):
        tried = 0
        for function, (result, parameters) in FUNCTIONS.items():
            if result != "tsbm_status":
                continue
            call, good = getattr(self.library, function), self.good_arguments(function)
            for i, (kind, name) in enumerate(parameters):
                for bad, status in self.spoiled(function, kind, name, good[i]):
                    with self.subTest(function, argument=name, expected=status):
                        self.assertEqual(call(*good[:i], bad, *good[i + 1:]), CONSTANTS[status])
                        if status != "SHORT_BUFFER" and name != "size":
                            self.assertIn(f"{function}: '{name}'".encode(),
                                          self.library.tsbm_message())
                    tried += 1
            with self.subTest(function):
                self.assertEqual(call(*good), 0, self.library.tsbm_message())
        self.assertGreater(tried, 300)

    def test_extreme_numbers_are_taken_or_refused_with_a_cause(self):
        def extremes(value):
            """Copies of an argument, each with one number at an extreme."""
            if isinstance(value, c._Pointer) and isinstance(value[0], c.Structure):
                yield from map(c.pointer, extremes(value[0]))
            elif isinstance(value, c.c_double):
                yield from map(c.c_double, (math.nan, -math.inf, 1e9, -1e9, 1e-300))
            elif isinstance(value, (c.c_int32, c.c_uint32, c.c_int64, c.c_uint64)):
                top = 1 << 8 * c.sizeof(value) - 1
                yield from map(type(value), (0, -1, top, top - 1))
            for name, kind in getattr(value, "_fields_", ()):
                field = getattr(value, name) if hasattr(kind, "_fields_") else kind()
                for number in extremes(field):
                    changed = type(value).from_buffer_copy(value)
                    setattr(changed, name, number)
                    yield changed

        tried = 0
        for function, (result, parameters) in FUNCTIONS.items():
            for i, (_, name) in enumerate(parameters):
                if result != "tsbm_status" or name in LENGTHS:
                    continue
                for extreme in extremes(self.good_arguments(function)[i]):
                    good = self.good_arguments(function)
                    status = getattr(self.library, function)(*good[:i], extreme, *good[i + 1:])
                    self.assertNotIn(status, (CONSTANTS["UNEXPECTED"], CONSTANTS["OUT_OF_MEMORY"]),
                                     f"{function} {name}: {self.library.tsbm_message()}")
                    tried += 1
        self.assertGreater(tried, 1000)

    def test_a_buffer_one_short_is_left_alone_and_the_count_is_enough(self):
        for function, (_, parameters) in FUNCTIONS.items():
            if [name for _, name in parameters[-3:]] != ["out", "capacity", "count"]:
                continue
            with self.subTest(function):
                call, count = getattr(self.library, function), c.c_size_t()
                *good, out, _, _ = self.good_arguments(function)
                self.assertEqual(call(*good, None, c.c_size_t(0), c.byref(count)), -4)
                needed, before = count.value, bytes(out)
                self.assertEqual(call(*good, out, c.c_size_t(needed - 1), c.byref(count)), -4)
                self.assertEqual((count.value, bytes(out)), (needed, before))
                self.assertEqual(call(*good, out, c.c_size_t(needed), c.byref(count)), 0)
                self.assertEqual(count.value, needed)
