"""What <tsbm/tsbm.h> declares, and jobs for the samples and the manual."""

import ctypes
import os
import re

from harness import ROOT, SAMPLES, ToolTest

ctypes.CDLL(os.environ["TSBM_LIBRARY"])  # Before NumPy, which may load an older libstdc++.

TEXT = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "lib/tsbm/tsbm.h").read_text())


def declared(text, separator):
    """(type, name) of each parameter or field. An array's type ends in []."""
    found = (re.fullmatch(r"(.*?) ?(\w+)(\[\w+\])?", " ".join(part.split()))
             for part in text.split(separator) if part.strip() not in ("", "void"))
    return [(match[1] + ("[]" if match[3] else ""), match[2]) for match in found]


FUNCTIONS = {name: (result, declared(parameters, ",")) for result, name, parameters
             in re.findall(r"(?m)^TSBM_API (.*?) (\w+)\(([^)]*)\);", TEXT)}
CALLBACKS = {name: (result, declared(parameters, ",")) for result, name, parameters
             in re.findall(r"typedef (\S+) \(\*(\w+)\)\(([^)]*)\);", TEXT)}
STRUCTS = {name: declared(fields, ";")
           for name, fields in re.findall(r"typedef struct (\w+) \{([^}]*)\}", TEXT)}
HANDLES = re.findall(r"typedef struct (\w+) \1;", TEXT)
CONSTANTS = {name: int(value) for name, value in re.findall(r"TSBM_(\w+) = (-?\d+)", TEXT)}
assert len(FUNCTIONS) == TEXT.count("\nTSBM_API ") and len(CONSTANTS) == TEXT.count(" = ")


def base(kind):
    return kind.removeprefix("const ").rstrip("*")


def plain(name):
    """So that tsbm_mask_info, MaskInfo and MASK_INFO are one name."""
    return name.removeprefix("tsbm_").replace("_", "").lower()


def unmatched_constants(bound):
    """Those that differ from the header's, among (group, name, value), and those left out."""
    left = {plain(name): value for name, value in CONSTANTS.items()}
    wrong = []
    for group, name, value in bound:
        key = plain(group + name) if plain(group + name) in left else plain(name)
        if left.pop(key, None) != value:
            wrong.append((group, name, value))
    return wrong + list(left)


STROKES = """cell 2m
heights -50m 550m
base 20m
{bounds}
brush mask=brushes/hill.png mask={ridge} half-side=60m amount=90m pile=no jitter-angle=180 seed=7
stroke spacing=22m curve=yes 20m,40m 150m,90m,strength=0.7 280m,30m
brush half-side=9m hardness=0.1 mode=cut amount=ground-6m
path curve=yes 0m,20m 100m,100m,half-side=14m 260m,120m
dab 10m,10m
undo
brush half-side=90m mode=smooth radius=6m
dab 120m,70m
brush half-side=400m falloff=none layer=rock mode=set amount=100% slope=20: slope-feather=8
dab 150m,100m
"""


class SampleTest(ToolTest):
    def examples(self, language, name):
        """Writes each program of the manual in that language to a file, in turn."""
        page = (ROOT / "docs/bindings.md").read_text()
        programs = re.findall(rf"(?s)```{language}\n(.*?)```", page)
        self.assertTrue(programs)
        return (self.write(name, program) for program in programs)

    def check_example(self, *command):
        self.write("a.strokes", "cell 1m\nheights 0m 600m\nbrush half-side=40m amount=5m\n"
                                "stroke spacing=10m 100m,100m 400m,250m\n")
        made = self.tsbm("sculpt", "a.strokes", "--size", "513x513", "-o", "a.r16", "--json").json
        self.assertEqual(self.call(*command).out, made["exact_hash"] + "\n")

    def check_sample(self, *command):
        """It must agree with `tsbm sculpt` on text and on a log, and refuse bad input."""
        (self.dir / "brushes").symlink_to(SAMPLES / "brushes")
        self.tsbm("pack", "brushes", "-o", "all.tsbmpack")
        ridge = self.tsbm("hash", "brushes/ridge.png").out[:16]
        self.write("plain.strokes", STROKES.format(ridge=ridge, bounds=""))
        self.write("é.strokes", STROKES.format(ridge=ridge, bounds="bounds -20,7,150x97"))
        self.tsbm("strokes", "plain.strokes", "--masks", "all.tsbmpack", "-o", "log.edits")
        hashes = set()
        for name in "plain.strokes", "é.strokes", "log.edits":
            expected = self.tsbm("sculpt", name, "--masks", "all.tsbmpack", "--size", "150x97",
                                 "-o", "out.png", "--force", "--json").json["exact_hash"]
            printed = self.call(*command, name, "all.tsbmpack", 150, 97).out
            self.assertEqual(printed, expected + "\n")
            hashes.add(expected)
        self.assertEqual(len(hashes), 2)

        self.write("lost.strokes", "cell 1m\nbrush mask=lost.png half-side=5m amount=1\n")
        self.write("cut.edits", self.read("log.edits")[:-1])
        for strokes, pack, cause in [("lost.strokes", "all.tsbmpack", "2: .*no mask named 'lost"),
                                     ("cut.edits", "all.tsbmpack", "record 6"),
                                     ("log.edits", "log.edits", "pack"),
                                     ("absent", "all.tsbmpack", "absent")]:
            self.assertRegex(self.call(*command, strokes, pack, 9, 9, status=1).err, cause)
        self.call(*command, status=2)
