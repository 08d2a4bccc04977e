"""What users stored with a release must mean the same in every later one."""

import shutil

from harness import ROOT, ToolTest


class Version1(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/frozen/v1", self.dir, dirs_exist_ok=True)

    def test_masks_options_and_their_hash_list(self):
        self.assertEqual(self.tsbm("hash", "--check", "hashes.txt").out.count(": OK"), 3)
        for name in ("crater8.tsbm", "ridge16.tsbm"):
            self.assertEqual(self.tsbm("encode", name, "-o", "-").raw, self.read(name))

    def test_jpegs(self):
        self.assertEqual(self.tsbm("hash", "--check", "jpeg-hashes.txt").out.count(": OK"), 2)

    def test_strokes(self):
        result = self.tsbm("sculpt", "terrain.strokes", "--size", "65x49", "-o", "a.png", "--json")
        self.assertEqual(result.json["hash"], "86fcc868e40cac83")

    def test_a_script_and_a_trace(self):
        heap = self.mipfield("sim", "--pages", "32", "--script", "heap.ops", "--json").json
        self.assertEqual(heap["results"], [0, 4, 20, 0, None, 4, 4])
        peaks = self.mipfield("replay", "heap.csv", "--json").json
        self.assertEqual((peaks["peak_live"], peaks["peak_end"]), (4, 6))


class Version2(ToolTest):
    def test_strokes_and_their_log(self):
        frozen = ROOT / "tests/frozen"
        for name in ("everything.strokes", "everything.edits"):
            result = self.tsbm("sculpt", frozen / "v2" / name, "--masks", frozen / "v1",
                               "-o", f"{name}.png", "--json").json
            self.assertEqual((result["hash"], result["exact_hash"]),
                             ("4c73fd019b82d0af", "b3a4a17d2998d0b0"))

    def test_the_samples_of_the_first_releases(self):
        for name, size, known in [("island", "769x513", "baba0f27aed9e39d"),
                                  ("valley", "2049x2049", "c9a211a8ba57c118")]:
            result = self.tsbm("sculpt", ROOT / f"tests/frozen/samples1/{name}.strokes",
                               "--size", size, "-o", f"{name}.r16", "--json")
            self.assertEqual(result.json["hash"], known)


class Version3(ToolTest):
    def test_landforms_and_their_log(self):
        frozen = ROOT / "tests/frozen"
        for name in ("landforms.strokes", "landforms.edits"):
            result = self.tsbm("sculpt", frozen / "v3" / name, "--masks", frozen / "v1",
                               "-o", f"{name}.png", "--json").json
            self.assertEqual(result["exact_hash"], "88b3c1683efb31c5")
