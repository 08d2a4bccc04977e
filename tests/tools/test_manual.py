"""--help, the man pages and the README must agree with the commands, and with each other."""

import re
import shutil

from harness import BIN, ROOT, SAMPLES, ToolTest

PROGRAMS = ("tsbm", "mipfield")


class Manual(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLES, self.dir, dirs_exist_ok=True)
        (self.dir / "image.tsbm").unlink(missing_ok=True)  # The README's first command leaves it.

    def helps(self, program):
        """The program's --help, and that of each command, by name."""
        texts = {"": self.call(BIN / program, "--help").out}
        for name in re.findall(r"(?m)^  ([a-z-]+)  ", texts[""]):
            texts[name] = self.call(BIN / program, name, "--help").out
        self.assertGreater(len(texts), 3)
        return texts

    def run_example(self, line):
        if re.match(" *tsbm (ground|shapes) ", line):
            return  # They need GDAL and elevation files, so tests/geo/test_guide.py runs them.
        if re.match(" *tsbm view ", line):
            return  # It runs until it is interrupted, so test_view.py runs it.
        # Exit 1 is an answer, as when two masks differ.
        self.call("bash", "-c", f"{line}\ntest $? -le 1")

    def test_help_fits_and_ends_with_examples_that_work(self):
        for program in PROGRAMS:
            for name, text in self.helps(program).items():
                with self.subTest(f"{program} {name}"):
                    self.assertLessEqual(max(map(len, text.splitlines())), 80)
                    examples = text.split("\nExamples:\n")[1].splitlines()
                    self.assertTrue(examples)
                    for example in examples:
                        self.run_example(example)

    def test_man_pages_have_every_command_and_flag_and_examples_that_work(self):
        for program in PROGRAMS:
            pages = [path.read_text() for path in (ROOT / "man").glob(f"{program}*.1.scd")]
            page = "".join(pages)
            words = set(re.findall(r"[a-z0-9-]+", page))
            for name, text in self.helps(program).items():
                self.assertIn(f"{program} {name}", page.replace("*", ""))
                flags = set(re.findall(r"(?<![\w-])--?[a-z][a-z0-9-]*", text))
                self.assertEqual(flags - words, set(), f"{program} {name}")
            shown = "".join(each.split("# EXAMPLES")[1] for each in pages)
            examples = re.findall(rf"(?m)^(?:\$ )?({program} .*)", shown)
            self.assertTrue(examples)
            for example in examples:
                self.run_example(example)

    def test_the_readme_shows_real_output(self):
        self.replay_transcripts("README.md")

    def test_mistakes_get_a_short_hint(self):
        hints = {"encod": "'encode'", "encode x --sied 4": "'--side'", "encode": "give an image",
                 "encode x --side": "needs a value", "encode x -o --json": "needs a value",
                 "": "Commands:", "decode x": "--output", "hash --fit zoom": "pad, crop"}
        for words, hint in hints.items():
            failed = self.tsbm(*words.split(), status=2)
            self.assertIn(hint, failed.err)
            self.assertLessEqual(len(failed.err.splitlines()), 3)

    def test_completion(self):
        def complete(*words):
            script = (f"source {ROOT}/tools/common/cli/completion.bash;"
                      f"COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1};"
                      f"_tsbm_complete {words[0]} {words[-1]} {words[-2]}; echo ${{COMPREPLY[*]}}")
            return self.call("bash", "-c", script).out.split()

        self.assertEqual(complete("tsbm", "le"), ["level-for"])
        self.assertEqual(complete("tsbm", "t"), ["tree"])
        self.assertEqual(complete("tsbm", "hash", "--ch"), ["--channel", "--check"])
        self.assertEqual(complete("tsbm", "encode", "--fit", "s"), ["stretch"])
        self.assertEqual(complete("tsbm", "check", "--allow", "f"), ["faint", "few-levels"])
        self.assertEqual(complete("mipfield", "sim", "--sc"), ["--script"])
