"""pip gives the module and both commands, in a new virtual environment with nothing else set."""

import os
import re
import shutil
import unittest
import zipfile
from pathlib import Path
from unittest import mock

import view_harness
from harness import ROOT, SAMPLES
from view_harness import ViewTest

WHEELS = os.environ.get("TSBM_WHEELS")
SCULPT = "sculpt islet.strokes --size 769x513 --json -o".split()


@unittest.skipUnless(WHEELS, "`tools/run proof wheel` runs these")
class Pip(ViewTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLES, self.dir, dirs_exist_ok=True)
        (self.wheel,) = Path(WHEELS).glob("tsbm-*.whl")
        self.bin = self.dir / "venv/bin"
        # The system's packages stand in for an index: they have pip and NumPy.
        self.call("/usr/bin/python3", "-m", "venv", "--without-pip", "--system-site-packages",
                  "venv")

    def pip(self, *words, **how):
        return self.call(self.bin / "python", "-m", "pip", "install", "--no-index", *words, **how)

    def build(self, *words, folder="build/wheel/made", **how):
        """By default in the folder that the wheel had, below the sources, for ccache's sake."""
        backend = {"PYTHONPATH": f"{WHEELS}/backend", "TMPDIR": str(self.dir),
                   "CCACHE_BASEDIR": str(self.dir), "SKBUILD_BUILD_DIR": str(folder)}
        return self.pip("--no-build-isolation", *words, env=backend, **how)

    def installed(self, command, *words, **how):
        return self.call("env", "-i", self.bin / command, *words, **how)

    def check_against_the_checkout(self):
        islet = self.tsbm(*SCULPT, "theirs.tif").json
        self.assertEqual(self.installed("tsbm", *SCULPT, "ours.tif").json["hash"], islet["hash"])
        for command, *words in map(str.split, ["tsbm hash ours.tif --range auto",
                                               "mipfield sim --pages 32"]):
            self.assertEqual(self.installed(command, *words).out, self.call(command, *words).out)
        self.installed("tsbm", "pack", "masks", "-o", "masks.tsbmpack")
        sample = "python/sculpt.py islet.strokes masks.tsbmpack 769 513".split()
        self.assertEqual(self.installed("python", *sample).out.strip(), islet["exact_hash"])
        found = self.installed("python", "-c", "from tsbm._files import find\n"
                               "print(*map(find, ['library', 'header', 'tsbm', 'mipfield']))")
        for path in found.out.split():
            self.assertTrue(Path(path).is_relative_to(self.dir / "venv"), path)
        with mock.patch.object(view_harness, "BIN", self.bin):
            self.view("islet.strokes", "--size", "769x513").next_world()

    def test_a_wheel(self):
        self.assertIn("tsbm/py.typed", zipfile.ZipFile(self.wheel).namelist())
        self.pip(self.wheel)
        self.check_against_the_checkout()

    def test_a_git_url(self):
        commit = self.call("git", "-C", ROOT, "rev-parse", "HEAD").out.strip()
        self.build(f"git+{ROOT.as_uri()}@{commit}")
        self.check_against_the_checkout()

    def test_a_build_names_the_packages_that_it_lacks(self):
        hide = f"CMAKE_FIND_ROOT_PATH={self.dir}", "CMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
        failed = self.build(ROOT, folder=self.dir / "made", status=1,
                            *(f"--config-settings=cmake.define.{each}" for each in hide))
        self.assertRegex(failed.err, "apt-get install .*libcli11-dev.*libtiff-dev")

    def test_a_run_names_the_packages_that_it_lacks(self):
        def lose(library):
            for path in (self.dir / "venv").rglob("*"):
                data = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
                if data.startswith(b"\x7fELF"):
                    path.write_bytes(re.sub(rb"(%b\.so\.)\d" % library, rb"\g<1>8", data))

        self.pip(self.wheel)
        self.tsbm(*SCULPT, "i.tif")
        lose(b"libtiff")
        lose(b"libcpp-httplib")
        self.assertIn("apt-get install libtiff8",
                      self.installed("python", "-c", "import tsbm", status=1).err)
        self.assertIn("libtiff-dev", self.installed("tsbm", "hash", "i.tif", status=3).err)
        self.assertIn("libcpp-httplib-dev",
                      self.installed("tsbm", "view", "image.png", "--no-open", status=4).err)
        lose(b"libisal")
        self.assertRegex(self.installed("tsbm", "--help", status=4).err,
                         r"\Atsbm: .*libisal.so.8.*apt-get install libisal8\n\Z")
