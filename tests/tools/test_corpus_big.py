"""A real file that is small on the disk and huge once drawn."""

from harness import CORPUS, ToolTest, needs_corpus


@needs_corpus
class Big(ToolTest):
    def test_a_generated_brush_of_the_largest_size(self):
        self.assertIn("8867e14728eb529b", self.tsbm("hash", CORPUS / "made/big.vbr").out)
