"""docs/places.md, and the examples of --help and the man page, on a made-up valley."""

import re

from geo_harness import GeoTest, needs_gdal, np
from harness import ROOT

NUMBER = r"\d+(?:\.\d+)?"


@needs_gdal
class Guide(GeoTest):
    def setUp(self):
        super().setUp()
        import make_valley  # It needs NumPy, which may be missing where this is skipped.
        self.valley = make_valley
        make_valley.write(self.dir / "places")

    def test_the_transcript(self):
        page = (ROOT / "docs/places.md").read_text()
        strokes = re.search(r"(?s)```\n(cell .*?)```", page)[1]
        self.write("valley.strokes", strokes)
        commands = re.findall(r"(?s)```console\n\$ ([^\n]*)\n(.*?)```", page)
        self.assertEqual(len(commands), 4)
        self.assertIn("".join(strokes.splitlines(True)[:2]), commands[0][1])
        for command, shown in commands:
            # Another GDAL may round differently, which changes the hash and the last digits.
            got, shown = (re.sub(r"(?m)^[0-9a-f]{16}", "", text)
                          for text in (self.call("bash", "-c", f"exec 2>&1; {command}").out, shown))
            self.assertEqual(re.sub(NUMBER, "N", got), re.sub(NUMBER, "N", shown))
            np.testing.assert_allclose(*([float(n) for n in re.findall(NUMBER, text)]
                                         for text in (got, shown)), rtol=5e-4, atol=0.11)

        low, high = map(float, re.search(r"heights (.*)m (.*)m", strokes).groups())
        raw = np.frombuffer(self.read("valley.raw"), "<u2").reshape(513, 513)
        heights = low + raw * ((high - low) / 65535)

        def under(east, north):
            """The posts nearest to places in kilometres. Unity's rows start in the south."""
            return heights[np.rint(256 + north * 125).astype(int),
                           np.rint(256 + east * 125).astype(int)]
        east = np.linspace(-0.55, 0.1, 30)
        self.assertEqual(np.ptp(under(east, self.valley.floor_at(east))), 0)
        east = np.arange(-2, 2, 0.096)
        north = self.valley.road_at(east)
        run = 1000 * np.hypot(np.diff(east), np.diff(north))
        self.assertLess((abs(np.diff(under(east, north))) / run).max(), 0.09)
        self.assertGreater((abs(np.diff(self.valley.height(east, north))) / run).max(), 0.12)

    def test_the_examples_work(self):
        texts = [self.tsbm(command, "--help").out for command in ("ground", "shapes")]
        texts.append((ROOT / "man/tsbm-ground.1.scd").read_text())
        examples = re.findall(r"(?m)^ *(tsbm (?:ground|shapes) .*)", "".join(texts))
        self.assertEqual(len(examples), 5)
        for example in examples:
            self.call("bash", "-c", example)
