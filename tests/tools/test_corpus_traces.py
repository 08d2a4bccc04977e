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
