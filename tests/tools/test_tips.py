"""Tips by name, colour tips, and brushes that become large masks."""

import struct

from file_formats import cone, gih, mask, mask_samples, png, zipped
from harness import ToolTest


class Tips(ToolTest):
    def hash(self, *words):
        return self.tsbm("hash", "--json", *words).json["hash"]

    def test_a_name_does_what_a_number_does(self):
        self.write("s.zip", zipped({"rock/a#1.png": png(1, 1, [9]),
                                    "Soft One.png": png(1, 1, [255])}))
        self.write("s.zip#Soft One.png.tsbm-options", "--bits 16")
        tips = {line["name"]: line for line in self.tsbm("info", "s.zip", "--json").lines}
        rock, soft = tips["rock/a#1.png"], tips["Soft One.png"]
        self.assertEqual((rock["bits"], soft["bits"]), (8, 16))
        self.assertEqual(self.hash("s.zip#rock/a#1.png"), rock["hash"])
        self.assertEqual(self.hash("s.zip#soft-one"), soft["hash"])
        self.assertEqual(self.tsbm("encode", "s.zip#rock/a#1.png", "--json").json["output"],
                         self.tsbm("encode", rock["path"], "--json").json["output"])
        self.write("list", self.tsbm("hash", "s.zip").out)
        self.tsbm("hash", "-c", "list", "s.zip#soft-one")
        self.write("s.strokes", "cell 1m\nbrush mask=s.zip#soft-one half-side=9 amount=70\ndab 0,0")
        record = self.tsbm("sculpt", "s.strokes", "--size", "1x1", "-o", "a.png", "--json").json
        self.assertEqual(record["max"], 70)
        self.assertIn("no tip is named", self.tsbm("hash", "s.zip#hard", status=3).err)
        self.write("s.gih", gih([("x", 1, [1]), ("x", 1, [2])]))
        self.assertIn("s.gih#2", self.tsbm("hash", "s.gih#Chalk", status=3).err)

    def test_a_pack_is_looked_up_without_reading_its_other_masks(self):
        self.write("s.zip", zipped({f"{i}.png": png(1, 1, [i], 16) for i in range(1000)}))
        self.tsbm("pack", "s.zip", "-o", "a.tsbmpack")
        last = max(self.tsbm("info", "a.tsbmpack", "--json").lines, key=lambda line: line["hash"])
        data = bytearray(self.read("a.tsbmpack"))
        masks, names, text = struct.unpack_from("<3I", data, 16)
        (others,) = struct.unpack_from("<Q", data, 28 + 20 * (masks - 2) + 8)
        start = 28 + 20 * masks + 8 * names + text
        data[start:start + others] = bytes(others)
        self.write("a.tsbmpack", data)
        for key in last["name"], last["hash"]:
            self.assertEqual(self.hash("a.tsbmpack#" + key), last["hash"])
        self.write("s.strokes", f"cell 1m\nbrush mask={last['hash']} half-side=9 amount=7\ndab 0,0")
        self.assertEqual(self.tsbm("strokes", "s.strokes", "--masks", "a.tsbmpack").err, "")

    def test_a_colour_tip_is_the_same_alone_and_in_a_pipe(self):
        grays = [0, 55, 200, 255]
        for alphas, right in ([9, 255, 255, 130],) * 2, ([255] * 4, [255, 200, 55, 0]):
            tip = (struct.pack(">5I4sIB", 29, 2, 2, 2, 4, b"GIMP", 25, 0)
                   + b"".join(bytes([g, g, g, a]) for g, a in zip(grays, alphas)))
            self.write("a.gbr", tip)
            self.write("a.gih", b"Pipe\n1 ncells:1\n" + tip)
            for name in "a.gbr", "a.gih":
                self.assertEqual(self.tsbm("encode", name, "-o", "-").raw, mask(2, right, 8))
            red = self.tsbm("encode", "a.gbr", "--channel", "red", "-o", "-").raw
            self.assertEqual(mask_samples(red), grays)

    def test_enlarging_is_reported(self):
        self.write("a.png", png(20, 20, cone(20, 255)))
        self.assertIn("enlarged 1.6x", self.tsbm("encode", "a.png").out)
        self.assertEqual(self.tsbm("info", "a.png", "--side", 64, "--json").json["enlarged"], 3.2)
        self.assertNotIn("enlarged", self.tsbm("info", "a.png", "--side", 16).out)

    def test_a_large_mask_is_hashed_in_bands_to_the_same_hash(self):
        self.write("a.png", png(20, 15, cone(20, 255)[:300]))
        for zero in 0, 0.25:
            words = ["a.png", "--side", 8192, "--zero", zero]
            self.assertEqual(self.hash(*words), self.tsbm("check", *words, "--json").json["hash"])
