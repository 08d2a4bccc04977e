"""Other people's files, against results from a separate model."""

import csv
import struct

from harness import CORPUS, ToolTest, needs_corpus


def expectations(folder):
    with open(CORPUS / folder / "expected.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    return {str(CORPUS / folder / row["file"]): row for row in rows}


@needs_corpus
class Corpus(ToolTest):
    def encode(self, rows, *words, status=0):
        lines = self.tsbm("encode", *rows, "-o", "out/", "--json", *words, status=status).lines
        self.assertEqual([line["path"] for line in lines], list(rows))
        return zip(lines, rows.values())

    def test_pngsuite(self):
        rows = expectations("pngsuite")
        for channel in ("auto", "red", "alpha"):
            compared = 0
            for result, row in self.encode(rows, "--channel", channel, status=3):
                with self.subTest(row["file"], channel=channel):
                    self.assertEqual("error" in result, row["side"] == "refused")
                    if "error" in result:
                        continue
                    self.assertEqual((result["side"], result["bits"]),
                                     (int(row["side"]), int(row["bits"])))
                    # The table has no hash for auto, so go by the channel that it says it read.
                    column = "hash_" + result["channel"].replace("gray", "red")
                    if row.get(column, "-") != "-":
                        self.assertEqual(result["hash"], row[column])
                        compared += 1
            self.assertGreater(compared, 100, channel)

    def test_made(self):
        made = CORPUS / "made"
        for name in ("gray-ink.exr", "gray-ink.tif"):
            self.tsbm("diff", made / "gray-ink.png", made / name, "--tolerance", 400)
        for name, right in (("two-parts.exr", "6e1d1c032c7d6d7e"),
                            ("sparse.tif", "a2bbcd156517a506")):
            self.assertIn(right, self.tsbm("hash", made / name).out)
        for name in ("htj2k.exr", "one-bit.tga"):
            self.assertIn("cannot read", self.tsbm("hash", made / name, status=3).err)
        for name in ("solid-square.png", "frame.gbr", "gray-ink.exr", "gray-ink.tif"):
            findings = self.tsbm("check", made / name, "--json").json["findings"]
            self.assertFalse({"inverted", "two-shapes"} & set(findings), name)

    def test_brushes(self):
        rows = expectations("brushes")
        for result, row in self.encode(rows):
            with self.subTest(row["file"]):
                side, bits = result["side"], result["bits"]
                self.assertEqual((side, bits), (int(row["side"]), int(row["bits"])))
                self.assertEqual(result["channel"] == "alpha", row["channel"] == "alpha")
                self.assertIn(row["hash"], ("-", result["hash"]))
                samples = struct.unpack(f"<{side * side}{'B' if bits == 8 else 'H'}",
                                        self.read(result["output"])[8:])
                total = sum(samples)
                x = sum((i + 0.5) * sum(samples[i::side]) for i in range(side))
                y = sum((i + 0.5) * sum(samples[i * side:(i + 1) * side]) for i in range(side))
                for name, value in (("mean", total / side**2 / (2**bits - 1)),
                                    ("centre_x", x / total / side), ("centre_y", y / total / side)):
                    self.assertAlmostEqual(value, float(row[name]), delta=0.003, msg=name)
