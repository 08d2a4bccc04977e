"""Real traces, against peaks that another first fit found."""

import csv

from harness import CORPUS, ToolTest, needs_corpus


@needs_corpus
class Traces(ToolTest):
    def test_peaks(self):
        folder = CORPUS / "traces"
        rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(),
                                   delimiter="\t"))
        self.assertTrue(rows)
        for row in rows:
            got = self.mipfield("replay", folder / row["file"], "--page-size", row["page_size"],
                                "--json").json
            self.assertEqual((got["peak_live"], got["peak_end"], got["failed"]),
                             (int(row["peak_live"]), int(row["peak_end"]), 0), row["file"])

    def test_made(self):
        made = CORPUS / "made"
        bytewise = ["--page-size", 1]
        for name, words, key, right in (
                ("commented-row.csv", [], "peak_live", 3), ("hash-column.csv", [], "peak_live", 2),
                ("title-alloc.csv", [], "peak_live", 2),
                ("fraction-size.csv", [], "peak_live", 384),
                ("start-end.csv", bytewise, "peak_live", 8),
                ("align.csv", bytewise, "peak_end", 12),
                ("gaps.csv", bytewise, "peak_live", 8)):
            replayed = self.mipfield("replay", made / name, "--json", *words)
            self.assertEqual(replayed.json[key], right, name)
        self.assertIn("gaps", replayed.err.replace("gaps.csv", ""))
        self.assertRegex(self.mipfield("replay", made / "trace.json", status=3).err, "JSON")
