"""Every link of the manual leads to a file and a heading: in the sources, and once installed."""

import re

from harness import BIN, ROOT, WINDOWS, ToolTest


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """As GitHub names them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", prose(page))}


def dead_links(folder):
    for page in [folder / "README.md", folder / "CHANGELOG.md", *folder.glob("docs/**/*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)]*)\)", re.sub("`[^`]*`", "", prose(page))):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or anchor and anchor not in anchors(target):
                yield f"{page.name}: {link}"


class Links(ToolTest):
    def test_a_dead_link_is_found(self):
        self.write("README.md", "[a](docs/a.md#b-c) [b](docs/b.md) `[](x)`\n```\n[](y)\n```\n")
        self.write("CHANGELOG.md", "[c](docs/a.md#c) [d](#top)")
        self.write("docs/a.md", "## `B`, c\n[up](../README.md)")
        self.assertEqual(list(dead_links(self.dir)), [
            "README.md: docs/b.md", "CHANGELOG.md: docs/a.md#c", "CHANGELOG.md: #top"])

    def test_in_the_sources(self):
        self.assertEqual(list(dead_links(ROOT)), [])

    def test_once_installed(self):
        if not WINDOWS:  # There, BIN is the unpacked zip.
            self.call("cmake", "--install", BIN.parent, "--component", "manual",
                      "--prefix", self.dir)
        self.assertEqual(list(dead_links(BIN if WINDOWS else self.dir / "share/doc/tsbm")), [])
