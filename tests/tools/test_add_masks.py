"""tsbm_add_masks with sets, in a project that has nothing to compile."""

import os
import shutil

from file_formats import cone, gih, mask
from harness import ROOT, ToolTest

PROJECT = f"""
cmake_minimum_required(VERSION 3.25)
project(game NONE)
set_property(GLOBAL PROPERTY TSBM_IMAGE_EXTENSIONS png)
set_property(GLOBAL PROPERTY TSBM_SET_EXTENSIONS gih)
include("{ROOT}/lib/cmake/add_masks.cmake")
tsbm_add_masks(masks SOURCE_DIR art OUTPUT_DIR masks)
"""
TIPS = [cone(8, peak) for peak in (250, 200, 150)]


class AddMasks(ToolTest):
    def build(self):
        """Whether it encoded anything, and the masks that there are then."""
        log = self.call("cmake", "--build", "out").out
        return "Encoding" in log, [self.read(name) for name in self.files() if "/masks/" in name]

    def test_a_sets_masks_follow_its_tips(self):
        def save(tips):
            return self.write("art/dry chalk/a.gih", gih([("x", 8, tip) for tip in tips]))

        masks = [mask(8, tip, 8) for tip in TIPS]
        self.write("CMakeLists.txt", PROJECT)
        save(TIPS)
        self.call("cmake", "-B", "out", *(["-G", "Ninja"] if shutil.which("ninja") else []))
        self.assertEqual(self.build(), (True, masks))
        self.assertEqual(self.build(), (False, masks))
        path = save(TIPS[1:])
        self.assertEqual(self.build(), (True, masks[1:]))
        self.write("art/dry chalk/a.gih#2.tsbm-options", "--invert")
        self.assertEqual(self.build(), (True, [masks[1], mask(8, [255 - s for s in TIPS[2]], 8)]))
        os.remove(path)
        self.assertEqual(self.build(), (False, []))
