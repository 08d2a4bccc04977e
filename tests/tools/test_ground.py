"""Heightmaps give the right metres, or are refused with advice that does."""

import re
import struct

from file_formats import cone, png
from ground_harness import (HEIGHT, HEIGHTS, HOLE, PLANE, TEN, WIDTH, GroundTest, filled,
                            with_voids)

FEET = [[metres / 0.3048 for metres in line] for line in PLANE]
FEET_PRJ = 'PROJCS["p",GEOGCS["g",UNIT["Degree",0.01745]],UNIT["Foot",0.3048]]'


def asc(rows, cell="cellsize 10", place="xllcorner 500000\nyllcorner 0"):
    return (f"ncols {len(rows[0])}\nnrows {len(rows)}\n{place}\n{cell}\nNODATA_value -1\n"
            + "".join(" ".join(map(str, line)) + "\n" for line in rows))


def tiff(rows, kind="f", tags=(), bits=None, mask=None):
    """Little-endian, in one strip. `tags` are (number, struct's letter, values)."""
    def page(start, strip, fields, last):
        fields = sorted([(256, "H", [WIDTH]), (257, "H", [HEIGHT]), (273, "I", [start]),
                         (279, "I", [len(strip)]), *fields])
        entries, extra = b"", b""
        extra_at = start + len(strip) + 6 + 12 * len(fields)
        for tag, letter, values in fields:
            data = struct.pack(f"<{len(values)}{letter}", *values).ljust(4, b"\0")
            if len(data) > 4:
                data, extra = struct.pack("<I", extra_at + len(extra)), extra + data
            code = {"B": 2, "H": 3, "I": 4, "d": 12}[letter]
            entries += struct.pack("<HHI", tag, code, len(values)) + data
        after = 0 if last else extra_at + len(extra) + WIDTH * HEIGHT
        return strip + struct.pack("<H", len(fields)) + entries + struct.pack("<I", after) + extra

    flat = [value for line in rows for value in line]
    strip = struct.pack(f"<{len(flat)}{kind}", *flat)
    if bits:
        digits = "".join(f"{value:0{bits}b}" for value in flat)
        strip = int(digits, 2).to_bytes(len(digits) // 8, "big")
    tags = {33550: (33550, "d", [10, 10, 0]), **{tag[0]: tag for tag in tags}}
    own = [(258, "H", [bits or 8 * struct.calcsize(kind)]), (262, "H", [1]),
           (277, "H", [len(rows[0]) // WIDTH]), (339, "H", [{"f": 3, "h": 2}.get(kind, 1)])]
    file = b"II*\0" + struct.pack("<I", 8 + len(strip))
    file += page(8, strip, own + list(tags.values()), mask is None)
    if mask:
        file += page(len(file), bytes(sum(mask, [])),
                     [(254, "I", [4]), (258, "H", [8]), (262, "H", [4])], True)
    return file


def keys(**codes):
    numbers = {"model": 1024, "system": 3072, "unit": 3076, "vertical": 4096}
    entries = [n for name, code in codes.items() for n in (numbers[name], 0, 1, code)]
    return 34735, "H", [1, 1, 0, len(codes), *entries]


class Heights(GroundTest):
    def test_heights_that_do_not_fit_are_refused_or_counted(self):
        self.write("a.asc", asc(PLANE))
        low = "heights 300m 500m\n"
        (line,) = self.advised(self.refusal("a.asc", strokes=low), "heights")
        self.assertNotIn("out.r32", self.files())
        self.assertEqual(self.gives(PLANE, "a.asc", strokes=line).err, "")
        flat = sum(PLANE, [])
        record = self.gives([[min(max(h, 300), 500) for h in flat]], "a.asc", "--allow", "clipped",
                            "--json", strokes=low).json
        self.assertEqual((record["saturated_low"], record["saturated_high"]),
                         (sum(h < 300 for h in flat), sum(h > 500 for h in flat)))

    def test_floats_from_0_to_1_may_be_shares(self):
        self.write("a.r32", struct.pack("<4f", 0, 0.25, 0.5, 1))
        self.assertRegex(self.refusal("a.r32"), "--range 0:1 .* --height-unit m")
        self.gives([[0, 0.25, 0.5, 1]], "a.r32", "--height-unit", "m")
        record = self.sculpt("a.r32", "--range", "0:1", "--json").json
        self.assertEqual((record["min_m"], record["max_m"]), (-100, 3000))

    def test_feet_become_metres(self):
        item = b'<Item name="UNITTYPE" sample="0" role="unittype">ft</Item>\0\0'
        self.write("band.tif", tiff(FEET, tags=[(42112, "B", item)]))
        self.gives(PLANE, "band.tif")
        self.write("plain.tif", tiff(PLANE))
        self.tsbm("diff", "--native", "band.tif", "plain.tif", "--tolerance", 1)
        self.assertIn(" ft\n", self.tsbm("info", "band.tif", "--range", "auto").out)
        self.write("vertical.tif", tiff(FEET, tags=[keys(model=1, unit=9001, vertical=8228)]))
        self.gives(PLANE, "vertical.tif")
        self.write("bare.asc", asc(FEET))
        self.gives(PLANE, "bare.asc", "--height-unit", "ft")
        self.gives([[h / 0.3048 * 1200 / 3937 for h in line] for line in PLANE], "bare.asc",
                   "--height-unit", "us-ft")

    def test_heights_share_the_unit_of_the_cells(self):
        self.write("a.asc", asc(FEET))
        self.write("a.prj", FEET_PRJ)
        self.assertIn("--height-unit m", self.gives(PLANE, "a.asc", strokes=HEIGHTS).err)
        self.has_cell("a.asc", 3.048)
        self.write("a.asc", asc(PLANE))
        self.assertEqual(self.gives(PLANE, "a.asc", "--height-unit", "m", strokes=HEIGHTS).err, "")

    def test_grids_are_turned_to_start_in_the_north_west(self):
        for east, south in (1, -1), (-1, 1), (-1, -1):
            matrix = [10 * east, 0, 0, 0, 0, -10 * south] + [0] * 9 + [1]
            self.write("a.tif", tiff([line[::east] for line in PLANE[::south]],
                                     tags=[(34264, "d", matrix)]))
            self.gives(PLANE, "a.tif")

    def test_integers_of_any_depth(self):
        for bits in 11, 15, 17, 20, 24, 31:
            self.write("a.tif", tiff(PLANE, "I", bits=bits))
            self.gives(PLANE, "a.tif")

    def test_swapped_bytes_wait_for_a_flag(self):
        self.write("a.r16", struct.pack(">1024H", *cone(32)))
        self.assertRegex(self.refusal("a.r16"), "--big-endian.*--allow swapped-bytes")
        self.gives([[u / 65535 * 3100 - 100 for u in cone(32)]], "a.r16", "--big-endian")
        self.sculpt("a.r16", "--allow", "swapped-bytes")

    def test_a_grid_with_doubtful_numbers_is_refused(self):
        for rows in [["998.5", "1,200"]], [["998", "1,200"]]:
            self.write("a.asc", asc(rows))
            self.assertIn("'1,200'", self.refusal("a.asc"))
        self.write("a.asc", asc([["998,5", "1,200", "7"]]))
        self.gives([[998.5, 1.2, 7]], "a.asc")
        whole = asc([["998.25", "1100.25", "1300.25"]])
        for cut in 2, 4, 6:
            self.write("a.asc", whole[:-cut])
            self.assertIn("line end", self.refusal("a.asc"))
        self.write("a.asc", whole[:-6] + "\n")
        self.gives([[998.25, 1100.25, 13]], "a.asc")
        self.write("a.asc", whole[:-1])
        self.gives([[998.25, 1100.25, 1300.25]], "a.asc")

    def test_one_heightmap_only(self):
        self.write("a.asc", asc(PLANE))
        self.assertIn("one heightmap", self.sculpt("a.asc", "--heightmap", "a.asc", status=2).err)

    def test_8_bit_data_in_16_bits_is_named(self):
        for factor in 257, 256, 200:
            self.write("a.png", png(64, 64, [factor * s for s in cone(64, 255)], 16))
            self.assertIn("only 8 bits", self.sculpt("a.png").err)
        self.write("a.png", png(64, 64, cone(64), 16))
        self.assertEqual(self.sculpt("a.png").err, "")


class Cells(GroundTest):
    def test_the_file_supplies_the_cell_and_another_is_refused(self):
        self.write("a.asc", asc(PLANE, "cellsize 30"))
        self.has_cell("a.asc", 30)
        self.assertEqual(self.advised(self.refusal("a.asc"), "cell"), ["cell 30m\n"])
        self.gives(PLANE, "a.asc", strokes="cell 30.2m\n" + HEIGHTS)
        self.refusal("a.asc", strokes="cell 30.4m\n" + HEIGHTS)
        self.gives(PLANE, "a.asc", "--allow", "cell")

    def test_oblong_cells_and_degrees_are_refused(self):
        self.write("oblong.asc", asc(PLANE, "dx 10\ndy 12"))
        self.write("tiny.asc", asc(PLANE, "cellsize 0.0003", "xllcorner 7\nyllcorner 46"))
        self.write("degrees.tif", tiff(PLANE, tags=[keys(model=2)]))
        self.write("S35W071.hgt", struct.pack(">4h", 1, 2, 3, 4))
        for name, cause in (("oblong.asc", "not square"), ("tiny.asc", "33m --input-crs EPSG:4326"),
                            ("degrees.tif", "degrees"), ("S35W071.hgt", "tsbm ground")):
            self.assertRegex(self.refusal(name), cause + ".*--allow cell")
            self.gives([[1, 2, 3, 4]] if "hgt" in name else PLANE, name, "--allow", "cell")

    def test_the_cell_line_settles_a_unit_that_is_not_named(self):
        self.write("a.tif", tiff(FEET, tags=[keys(model=1, system=2222)]))
        metres, feet = self.advised(self.refusal("a.tif", strokes=HEIGHTS), "cell")
        self.gives(PLANE, "a.tif", strokes=feet + HEIGHTS)
        self.write("a.tif", tiff(PLANE, tags=[keys(model=1, system=27700)]))
        self.gives(PLANE, "a.tif", strokes=metres + HEIGHTS)

    def test_a_world_file_gives_a_picture_its_cell(self):
        self.write("a.png", png(8, 8, [30000] * 64, 16))
        self.write("a.pgw", "5\r\n0\r\n0\r\n-5\r\n400000\r\n5000000\r\n")
        self.has_cell("a.png", 5)


class Voids(GroundTest):
    def test_every_way_to_mark_a_void(self):
        zeros = with_voids(PLANE, HOLE, 0)
        valid = [[255 * (h != 0) for h in line] for line in zeros]
        pairs = [[v for h in line for v in (h, 255 * (h != 0))] for line in zeros]
        files = {"mask.tif": tiff(zeros, "h", mask=valid),
                 "mask16.tif": tiff(zeros, "H", mask=valid),
                 "alpha.tif": tiff(pairs, "H", [(338, "H", [2])]), "pam.tif": tiff(zeros),
                 "outer.tif": tiff(zeros), "pam.asc": asc(zeros)}
        for marker in -32768, -9999, -3.4028234e38, 3.4e38:
            files[f"a{marker}.tif"] = tiff(with_voids(PLANE, HOLE, marker))
        self.write("outer.tif.msk", tiff(valid, "B"))
        for name in "pam.tif", "pam.asc":
            self.write(name + ".aux.xml",
                       "<PAMDataset><!-- <PAMRasterBand band='1'> -->\r\n<PAMRasterBand band='2'>"
                       "<NoDataValue>200</NoDataValue></PAMRasterBand><PAMRasterBand band='1'>"
                       "<NoDataValue>\n0.0E+00 </NoDataValue></PAMRasterBand></PAMDataset>")
        for name, content in files.items():
            with self.subTest(name):
                self.write(name, content)
                self.assertIn("9 voids", self.gives(filled(PLANE, HOLE), name).err)
                self.assertEqual(self.tsbm("info", name, "--range", "auto", "--json").json["range"],
                                 [200, 1050])

    def test_a_second_band_and_a_deep_trench_are_no_voids(self):
        self.write("a.tif", tiff([[v for h in line for v in (h, 0)] for line in PLANE], "H"))
        self.gives(PLANE, "a.tif")
        self.write("a.asc", asc([[-9999, -9950, -9800]]))
        self.gives([[-9999, -9950, -9800]], "a.asc", strokes="heights -10000m -9000m")

    def test_a_packed_tile_waits_for_its_channel(self):
        for channel, pack in (("mapbox", lambda h: 10 * h + 100000),
                              ("terrarium", lambda h: 256 * (h + 32768))):
            rgba = [byte for h in sum(with_voids(PLANE, HOLE, None), []) for byte in
                    (b"\1\2\3\0" if h is None else pack(h).to_bytes(3, "big") + b"\xff")]
            self.write("a.png", png(WIDTH, HEIGHT, rgba))
            words = re.search(r"try (--channel \w+),", self.refusal("a.png"))[1].split()
            self.assertEqual(words[1], channel)
            self.gives(filled(PLANE, HOLE), "a.png", *words)
        self.sculpt("a.png", "--allow", "packed-rgb")
        self.sculpt("a.png", "--channel", "red")

    def test_wide_voids_at_the_edge_are_sea(self):
        def coast(rows):
            return [(col, row) for col in range(WIDTH) for row in range(rows)]

        cliffs, pond = PLANE[::-1], [(5, 20)]
        self.write("a.asc", asc(with_voids(cliffs, coast(9) + pond, -1)))
        land = filled(cliffs, pond)
        self.gives(with_voids(land, coast(9), 200), "a.asc")
        self.gives(with_voids(land, coast(9), -5), "a.asc", "--voids", "-5m")
        self.gives(filled(cliffs, coast(9) + pond), "a.asc", "--voids", "nearest")
        self.gives([[200], [cliffs[9][30]]], "a.asc", "--crop", "30,8,1x2")
        self.sculpt("a.asc", "--voids", "5", status=2)
        self.write("a.asc", asc(with_voids(cliffs, coast(8), -1)))
        self.gives(filled(cliffs, coast(8)), "a.asc")

    def test_a_wide_hole_is_no_sea_even_where_a_crop_cuts_it(self):
        lake = [(col, row) for col in range(2, 30) for row in range(2, 22)]
        self.write("a.asc", asc(with_voids(PLANE, lake, -1)))
        self.gives(filled(PLANE, lake), "a.asc")
        self.gives([[PLANE[22][9]]] * 13, "a.asc", "--crop", "9,10,1x13", strokes=TEN)
