"""The Unity package's sources and sample, against stand-ins for Unity, under Mono and .NET.

TSBM_UNITY_PACKAGE names an unpacked package to test, and TSBM_DOTNET a `dotnet` to test it with.
"""

import os
import shutil
import unittest
from pathlib import Path

from harness import ROOT
from header import SampleTest

PACKAGE = Path(os.environ.get("TSBM_UNITY_PACKAGE", ROOT / "lib/csharp"))
SOURCES = [*sorted(PACKAGE.rglob("*.cs")), *sorted(ROOT.glob("tests/c/Unity*.cs"))]
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
  <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
  <LangVersion>7.3</LangVersion><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
</PropertyGroup></Project>"""


class Unity(SampleTest):
    def check(self, *command):
        size, position, synced, garbage, counted = self.call(*command).json
        dialog = self.tsbm("sculpt", "drawn.strokes", "--for", "unity", "-o", "ours.raw").out
        self.assertTrue(self.read("terrain.raw") == self.read("ours.raw"))
        for label, numbers in ("Terrain Size", size), ("Transform Position", position):
            self.assertRegex(dialog, f"{label} +{', '.join(map(str, numbers))}\n")
        self.assertEqual((synced, garbage), (1, 0))
        self.assertGreater(counted, 0)

    @unittest.skipUnless(shutil.which("mcs"), "there is no Mono")
    def test_under_mono(self):
        self.call("mcs", "-langversion:6", "-warn:4", "-warnaserror", "-out:a.exe", *SOURCES)
        self.check("mono", "a.exe")

    if "TSBM_DOTNET" in os.environ:
        def test_under_dotnet(self):
            self.write("a.csproj", PROJECT)
            # No package is needed, so no feed is asked.
            self.write("nuget.config", "<configuration><packageSources><clear/></packageSources>"
                                       "</configuration>")
            for source in SOURCES:
                shutil.copy(source, self.dir)
            dotnet = os.environ["TSBM_DOTNET"]
            self.call(dotnet, "build", "--disable-build-servers", "-c", "Release", "-o", "out")
            self.check(dotnet, "out/a.dll")

    if "TSBM_UNITY_PACKAGE" in os.environ:
        def test_unity_would_ignore_no_file(self):
            seen = [path for path in PACKAGE.rglob("*") if "~" not in str(path)]
            metas = [Path(f"{path}.meta") for path in seen if path.suffix != ".meta"]
            guids = {meta.read_text().splitlines()[1] for meta in metas}
            self.assertEqual((len(guids), 2 * len(metas)), (len(metas), len(seen)))
            self.assertEqual({path.name for path in PACKAGE.glob("Plugins/*/*tsbm.*[lo]")},
                             {"libtsbm.so", "tsbm.dll"})
