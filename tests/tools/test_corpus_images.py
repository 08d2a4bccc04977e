"""Other people's files, against results from a separate model."""

import csv
import re
import shutil
import struct

from file_formats import mask_samples
from ground_harness import HEIGHTS, HOLE, PLANE, GroundTest, filled
from harness import CORPUS, ROOT, ToolTest, needs_corpus


def expectations(folder):
    with open(CORPUS / folder / "expected.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    return {str(CORPUS / folder / row["file"]): row for row in rows}


@needs_corpus
class MadeHeightmaps(GroundTest):
    def test_the_same_metres(self):
        made = CORPUS / "made"
        for name in "ten-metres.tif", "feet.tif", "east-first.tif", "odd-bits.tif":
            self.gives(PLANE, made / name)
        self.has_cell(made / "ten-metres.tif", 10)
        for name, *words in (["mask-band.tif"], ["alpha-band.tif"], ["beside.tif"],
                             ["undeclared.tif"], ["mapbox-hole.png", "--channel", "mapbox"]):
            self.assertIn("9 voids", self.gives(filled(PLANE, HOLE), made / name, *words).err)
        record = self.sculpt(made / "coast.tif", "--json").json
        self.assertAlmostEqual(record["min_m"], 1, delta=0.001)
        for metres in struct.unpack_from("<384f", self.read("out.r32")):
            self.assertAlmostEqual(metres, 1, delta=0.001)

    def test_refusals(self):
        made = CORPUS / "made"
        for strokes, fix in ("cell 1m\n" + HEIGHTS, "cell 10m"), ("heights 0m 500m", "clipped"):
            self.assertIn(fix, self.refusal(made / "ten-metres.tif", strokes=strokes))
        for name, cause in (("mapbox-hole.png", "--channel mapbox"), ("degrees.tif", "in degrees"),
                            ("thousands.asc", "mixes"), ("cut-short.asc", "cut short")):
            self.assertIn(cause, self.refusal(made / name))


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

    def test_made_elevation_and_sets(self):
        made = CORPUS / "made"
        for name, heights in (("dem-i16.tif", "200:2000"), ("nodata-fmax.tif", "auto"),
                              ("nodata-u16.tif", "auto")):
            result = self.tsbm("encode", made / name, "--range", heights, "-o", "a.tsbm",
                               "--json").json
            samples = mask_samples(self.read("a.tsbm"))
            self.assertEqual((min(samples), max(samples)), (0, 65535), name)
            if heights == "auto":
                self.assertEqual([*map(round, result["range"]), samples[0]], [200, 2000, 0], name)
                self.assertIn("voids", result["findings"])
        self.assertEqual(re.findall(r"of (\d+x\d+)", self.tsbm("info", made / "tips.gih").out),
                         ["65x65", "65x33"])

    def test_elevation(self):
        for path, row in expectations("elevation").items():
            with self.subTest(row["file"]):
                words = (path, "--channel", row["channel"].replace("-", "auto"), "--range", "auto")
                self.assertIn(f" of {row['width']}x{row['height']} ", self.tsbm("info", *words).out)
                voids = self.tsbm("check", *words, "--json").json["messages"].get("voids", "0")
                self.assertEqual(voids.split()[0], row["voids"])
                found = self.tsbm("info", *words, "--json").json["range"]
                wanted = [row["lowest"], row["highest"]]
                for place, height in (probe.split("=") for probe in row["probes"].split()):
                    post = self.tsbm("info", *words, "--crop", f"{place},1x1", "--json").json
                    found.append(post["range"][0])
                    wanted.append(height)
                for ours, theirs in zip(found, wanted):
                    self.assertAlmostEqual(ours, float(theirs), delta=0.001)

    def test_abr(self):
        folder = CORPUS / "sets" / "ag-psd"
        self.tsbm("diff", folder / "special.abr", folder / "special-tip.png", "--native")
        self.assertIn("computed", self.tsbm("hash", folder / "no-tips.abr", status=3).err)

    def test_the_walk_through_from_a_dem_to_a_stamp(self):
        text = (ROOT / "docs" / "importing.md").read_text().split("\n## ")[1]
        shutil.copy(CORPUS / "elevation/assimp/RealisticTerrain.ter", self.dir / "valley.ter")
        self.write("stamp.strokes", re.search(r"(?s)\n\n```\n(.*?)```", text)[1])
        steps = re.findall(r"(?m)^\$ (.*)\n(.*\n)", text)
        self.assertGreater(len(steps), 3)
        for command, shown in steps:
            self.assertEqual(self.call("bash", "-c", command).out, shown)

    def test_the_brushes_pack_to_under_six_megabytes(self):
        result = self.tsbm("pack", CORPUS / "brushes", "-o", "a.tsbmpack", "--json").json
        self.assertEqual(result["names"], len(expectations("brushes")))
        self.assertLess(result["bytes"], 6_000_000)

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
