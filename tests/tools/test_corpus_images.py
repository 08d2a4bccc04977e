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
            for result, row in self.encode(rows, "--channel", channel, status=3):
                with self.subTest(row["file"], channel=channel):
                    self.assertEqual("error" in result, row["side"] == "refused")
                    if "error" in result:
                        continue
                    self.assertEqual((result["side"], result["bits"]),
                                     (int(row["side"]), int(row["bits"])))
                    self.assertIn(row.get(f"hash_{channel}", "-"), ("-", result["hash"]))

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
