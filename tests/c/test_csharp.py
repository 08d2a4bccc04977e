"""The C# binding and its sample, under Mono."""

import re
import shutil
import unittest

from harness import ROOT, SAMPLES
from header import (CALLBACKS, FUNCTIONS, HANDLES, STRUCTS, SampleTest, base, plain,
                    unmatched_constants)

BINDING = sorted(ROOT.glob("lib/csharp/Tsbm.*.cs"))
SCALARS = {"int32_t": "int32", "tsbm_status": "int32", "uint32_t": "uint32", "int64_t": "int64",
           "uint64_t": "uint64", "uint16_t": "uint16", "size_t": "uintptr", "double": "double",
           "char": "byte", "uint8_t": "byte", "float": "single",
           "void": "void", "tsbm_world_options": "nativeoptions"}


def allowed(kind):
    """How BindingTest.cs may spell a C type."""
    if kind.endswith("**"):
        return {"intptr*"}
    if base(kind) in HANDLES:
        return {"handle"}
    if kind == "char[]":
        return {"layername", "byte*"}
    name = SCALARS.get(base(kind), plain(base(kind)))
    if not kind.endswith("*"):
        return {name, "intptr"} if kind in CALLBACKS else {name}
    raw = {"intptr"} if name in ("void", "byte", "uint32") else set()
    return raw | {name.replace("void", "byte") + "*"}


@unittest.skipUnless(shutil.which("mcs"), "there is no Mono")
class CSharp(SampleTest):
    def compile(self, program):
        # Unity 2019 has C# 7, and neither engine allows unsafe code by default.
        self.call("mcs", "-langversion:6", "-warn:4", "-warnaserror", "-nowarn:219", "-out:a.exe",
                  program, *BINDING)

    def test_the_manual(self):
        for program in self.examples("csharp", "Draw.cs"):
            self.compile(program)
            self.check_example("mono", "a.exe")

    def test_the_sample(self):
        self.compile(SAMPLES / "csharp/Sculpt.cs")
        self.check_sample("mono", "a.exe")

    def test_the_binding_works_and_matches_the_header(self):
        self.compile(ROOT / "tests/c/BindingTest.cs")
        image = SAMPLES / "image.png"
        mask = self.tsbm("hash", image, "--side", 64, "--invert").out[:16]
        bound = dict(self.call("mono", "a.exe", image, mask).lines)

        for name, (result, parameters) in {**FUNCTIONS, **CALLBACKS}.items():
            kinds = [result] + [kind for kind, _ in parameters]
            ours = bound["function:" + plain(name)]
            self.assertEqual(len(ours), len(kinds), name)
            for spelled, kind in zip(ours, kinds):
                self.assertIn(spelled, allowed(kind), name)
        for name, fields in STRUCTS.items():
            ours = bound["struct:" + SCALARS.get(name, plain(name))]
            self.assertEqual(ours[::2], [plain(field) for _, field in fields], name)
            for spelled, (kind, field) in zip(ours[1::2], fields):
                self.assertIn(spelled, allowed(kind), f"{name} {field}")
        constants = [(*key.split(":")[1:], int(value[0]))
                     for key, value in bound.items() if key.startswith("constant:")]
        self.assertEqual(unmatched_constants(constants), [])
        source = "".join(path.read_text() for path in BINDING if path.name != "Tsbm.Native.cs")
        self.assertEqual(set(re.findall(r"(tsbm_\w+)\(", source)), set(FUNCTIONS))
