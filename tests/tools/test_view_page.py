"""The page of `tsbm view`, in headless Chromium. Software draws it, so all is small."""

import os
import re
import unittest

from browser import CHROMIUM, Browser
from harness import WINDOWS
from view_harness import ENDLESS, ViewTest

WIDTH, HEIGHT = 512, 360
MIDDLE = (WIDTH // 2, HEIGHT // 2)
MAP = """cell 10m
heights -100m 400m
bounds 0,0,101x101
base -40m
sea 0m
layers grass snow lava
brush half-side=420m hardness=0.75 mode=set amount=20m
dab 500m,500m
brush half-side=130m hardness=0 amount=120m
dab 350m,400m
brush half-side=70m layer=snow amount=100%
dab 650m,600m
"""
LAVA = "brush half-side=80m layer=lava amount=100%\ndab 500m,500m\n"
# From the top, with a pixel to 2.5 m, so that a place's pixel can be worked out.
ABOVE = "#500,500,20,1125,0,1.571,1"


def pixel_of(x, y):
    return MIDDLE[0] + (x - 500) / 2.5, MIDDLE[1] + (y - 500) / 2.5


def name_of(colour):
    red, green, blue = colour
    if max(colour) - min(colour) < 30:
        return "white" if min(colour) > 190 else "gray"
    return "red" if red > 1.4 * green else "blue" if blue > green else "green"


@unittest.skipUnless(CHROMIUM or os.environ.get("TSBM_TEST_BROWSER"), "Chromium is not installed")
class Page(ViewTest):
    @classmethod
    def setUpClass(cls):
        assert CHROMIUM, "TSBM_TEST_BROWSER is set, but Chromium is not installed"
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)
        # The camera then jumps, and no frame is drawn on the way.
        cls.page.send("Emulation.setEmulatedMedia",
                      features=[{"name": "prefers-reduced-motion", "value": "reduce"}])

    def open(self, text, pose=ABOVE, name="map.strokes", state="ready"):
        self.write(name, text)
        self.server = self.view(name)
        self.page.open(self.server.url + pose, WIDTH, HEIGHT)
        self.reach(state)

    def reach(self, state, after=None):
        newer = f" && document.body.dataset.version > {after}" if after else ""
        self.page.until(f"document.body?.dataset.state === '{state}'{newer}")

    def edit(self, text, state="ready"):
        version = self.page.run("document.body.dataset.version")
        self.save("map.strokes", text)
        self.reach(state, version if state == "ready" else None)

    def tearDown(self):
        self.page.next_frame()
        self.assertEqual(self.page.complaints, [])
        self.assertTrue(self.page.requests)
        for url in self.page.requests:
            self.assertTrue(url.startswith(self.server.url), url)

    def seen(self, x, y):
        return name_of(self.page.colour(*pixel_of(x, y)))

    def light(self, x, y):
        return sum(self.page.colour(*pixel_of(x, y)))

    def under(self, pixel):
        """The place, height and slope that the page gives for the pointer."""
        self.page.mouse("Moved", *pixel)
        self.page.next_frame()
        return [float(each) for each in re.findall(r"-?[\d.]+", self.page.text("#readout"))]

    def assert_near(self, found, wanted, delta):
        self.assertEqual(len(found), len(wanted))
        for a, b in zip(found, wanted):
            self.assertAlmostEqual(a, b, delta=delta, msg=found)

    def test_the_camera_moves_by_mouse_and_keys(self):
        page = self.page
        self.open(MAP, pose="")
        self.assertEqual(name_of(page.colour(WIDTH // 2, 2)), "blue")
        self.assertEqual(name_of(page.colour(*MIDDLE)), "green")
        # Zooming keeps the ground under the pointer where it is, and orbiting does not.
        left = (MIDDLE[0] - 80, MIDDLE[1] + 40)
        first, middle = self.under(left), self.under(MIDDLE)
        page.mouse("Wheel", *left, deltaX=0, deltaY=-200)
        page.next_frame()
        page.next_frame()
        self.assertLess(self.under(MIDDLE)[0], middle[0] - 20)
        self.assert_near(self.under(left)[:2], first[:2], 3)
        page.drag(MIDDLE, (MIDDLE[0] + 200, MIDDLE[1]))
        self.assertGreater(abs(self.under(left)[1] - first[1]), 50)
        page.press("t", "h")
        self.assert_near(self.under(MIDDLE)[:2], [500, 500], 1)
        page.drag(MIDDLE, (MIDDLE[0] + 45, MIDDLE[1]))
        self.assert_near(self.under((MIDDLE[0] + 45, MIDDLE[1]))[:2], [500, 500], 3)
        page.press("ArrowUp")
        self.assertLess(self.under(MIDDLE)[1], 400)

    def test_a_click_agrees_with_tsbm_probe(self):
        self.open(MAP)
        probed = self.tsbm("probe", "map.strokes", "400m,400m", "--json").json
        self.assertGreater(probed["slope"], 30)
        self.assert_near(self.under(pixel_of(400, 400)),
                         [400, 400, probed["height_m"], probed["slope"]], 1.5)
        self.page.click(*pixel_of(400, 400))
        lines = self.page.until("document.querySelector('#probe-lines b') && "
                                "[...document.querySelectorAll('#probe b')].map(b => +b.innerText)")
        self.assertEqual(lines, probed["lines"])
        card = self.page.text("#probe")
        self.assertIn(f"Height {probed['height_m']:.2f} m · slope {probed['slope']:.1f}°", card)
        self.assertIn("brush half-side=130m", card)

    def test_saves_a_mistake_and_its_mending(self):
        self.open(MAP)
        self.assertEqual([self.seen(500, 500), self.seen(650, 600), self.seen(950, 500)],
                         ["green", "white", "blue"])
        self.edit(MAP + LAVA)
        self.assertEqual([self.seen(500, 500), self.seen(650, 600)], ["red", "white"])
        self.page.resize(720, HEIGHT)  # So that the message lies beside the middle.
        self.edit(MAP + "dab 500m\n", "error")
        self.assertRegex(self.page.text("#error"), r"^map.strokes, line 13\n+dab 500m\n+.*500m")
        self.assertEqual(name_of(self.page.colour(360, 195)), "red")
        self.page.resize(WIDTH, HEIGHT)
        self.edit(MAP + "brush half-side=80m mode=set amount=-50m\ndab 500m,500m\n")
        self.assertEqual([self.page.text("#error"), self.seen(500, 500)], ["", "blue"])

    def test_a_draft_shows_until_the_exact_posts_come(self):
        wide = MAP.replace("cell 10m", "cell 2m").replace("101x101", "410x410")
        self.open(wide)
        self.edit(wide + LAVA + ENDLESS, "draft")
        self.assertEqual(self.seen(500, 500), "red")
        self.edit(wide)
        self.assertEqual([self.page.text("#status"), self.seen(500, 500)],
                         ["Exact · 2 m cells", "green"])

    def test_overlays_and_shadows(self):
        page = self.page
        self.open(MAP)
        self.assertLess(self.light(500, 360), self.light(500, 560) - 25)  # Both are level.
        page.press("s")
        self.assertEqual([self.seen(410, 400), self.seen(600, 500)], ["red", "white"])
        page.press("]", "]")
        self.reach("ready")
        self.assertEqual([self.seen(650, 600), self.seen(410, 400)], ["red", "gray"])
        page.press("[", "[", "w")
        self.assertEqual(self.seen(950, 500), "green")
        plain = [self.light(600, 500), self.light(500, 700)]
        page.press("g", "c")
        self.assertIn("Contours every 20 m\nGrid every 200 m",
                      page.text("#spacings"))
        ruled = [self.light(600, 500), self.light(500, 700)]
        self.assertGreater(ruled[0], plain[0] + 30)
        self.assertEqual(ruled[1], plain[1])  # Level ground at 20 m is not one wide contour.

    def test_a_copied_shape_parses(self):
        page = self.page
        self.open(MAP)
        page.resize(960, HEIGHT)
        page.send("Browser.grantPermissions", permissions=["clipboardReadWrite",
                                                           "clipboardSanitizedWrite"])
        page.press("d")
        for x, y in ((450, 350), (800, 350), (900, 250), (800, 700), (450, 700)):
            page.click(pixel_of(x, y)[0] + (960 - WIDTH) / 2, pixel_of(x, y)[1])
            if y == 250:
                page.press("Backspace")
        page.click_on("#shape-closed")
        page.run("document.querySelector('#shape-name').select()")
        page.send("Input.insertText", text="Hot #1 <field>")
        page.next_frame()
        page.click_on("#shape-copy")
        page.until("document.querySelector('#shape-copy').innerText === 'Copied'")
        copied = page.run("navigator.clipboard.readText()")
        self.assertRegex(copied, r"^shape hot-1-field closed=yes( \d+m,\d+m){4}\n$")
        self.write("new.strokes", f"{MAP}{copied}brush layer=lava amount=100%\narea @hot-1-field")
        probed = self.tsbm("probe", "new.strokes", "460m,360m", "790m,690m", "440m,500m",
                           "810m,500m", "--json").lines
        self.assertEqual([each["layers"]["lava"] for each in probed], [1, 1, 0, 0])

    def test_names_like_html_stay_text(self):
        markup = "<img src=x onerror=alert(1)>"
        name = "a&lt;b.strokes" if WINDOWS else f"{markup}.strokes"  # It has no names with <.
        self.open(f'{MAP}brush layer="{markup}" amount=1%\n', name=name, state="error")
        self.assertIn(f"{name}, line 13", self.page.text("#error"))
        self.assertIn(f'layer="{markup}"', self.page.text("#error"))
        self.save(name, f"{MAP}{LAVA[:-1]} # {markup}\n")
        self.reach("ready")
        self.page.press("Enter")
        self.assertIn(markup, self.page.until("document.querySelector('#probe-lines').innerText"))
        self.assertEqual(self.page.text("#file"), name)
        self.assertEqual(self.page.run("document.querySelectorAll('#panels img').length"), 0)

    def test_a_long_world_far_from_the_origin_refines_where_the_camera_looks(self):
        far = 900_000_000
        x, y = far + 4001, 20 - far
        self.open(f"cell 1m\nheights 0m 99m\nbounds {far},{-far},5000x40\nlayers grass lava\n"
                  f"brush half-side=2m falloff=none layer=lava amount=100%\ndab {x}m,{y}m\n"
                  f"brush half-side=500mm falloff=none amount=1m\ndab {x}m,{y}m\n", pose="")
        self.assertEqual(self.page.text("#status"), "4 m cells · zoom in for more")
        self.page.run(f"location.hash = '{x},{y},0,45,0,1.571,1'")
        self.page.until("document.body.innerText.includes('Exact nearby · 1 m cells')")
        self.assertEqual(self.under(MIDDLE)[:3], [x, y, 1])
        across = [name_of(self.page.colour(MIDDLE[0] + 10 * metres, MIDDLE[1] + 12))
                  for metres in (-3.2, -1, 1, 3.2)]
        self.assertEqual(across, ["green", "red", "red", "green"])
        self.edit(self.read("map.strokes").decode().replace("amount=1m", "amount=2m"))
        self.assertEqual(self.under(MIDDLE)[:3], [x, y, 2])
        self.page.press("h")
        self.assertEqual(self.page.text("#status"), "4 m cells · zoom in for more")

    def test_it_draws_only_when_something_changes_and_says_when_the_server_has_gone(self):
        self.open(MAP)
        self.page.run("window.drawn = 0; WebGL2RenderingContext.prototype.clear = () => drawn++")
        self.under(MIDDLE)
        self.server.stop()
        self.reach("lost")
        self.assertIn("Lost the connection", self.page.text("#lost"))
        self.assertEqual(self.page.run("drawn"), 0)
        self.page.complaints[:] = [each for each in self.page.complaints if "net::ERR" not in each]
        self.page.send("Page.navigate", url="about:blank")

    def test_without_webgl2_it_says_so(self):
        script = self.page.send("Page.addScriptToEvaluateOnNewDocument",
                                source="HTMLCanvasElement.prototype.getContext = () => null")
        self.addCleanup(self.page.send, "Page.removeScriptToEvaluateOnNewDocument", **script)
        self.open(MAP, state="unable")
        self.assertIn("needs WebGL2", self.page.text("#curtain"))
