"""Small files made and read by their formats' own rules, with nothing of ours."""

import io
import struct
import zipfile
import zlib

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}


def packed(samples, bits, order):
    return struct.pack(f"{order}{len(samples)}{'B' if bits == 8 else 'H'}", *samples)


def mask(side, samples, bits=16):
    return b"TSBM" + struct.pack("<BBH", 1, bits, side) + packed(samples, bits, "<")


def mask_samples(data):
    return list(struct.unpack(f"<{(len(data) - 8) * 8 // data[5]}{'B' if data[5] == 8 else 'H'}",
                              data[8:]))


def cone(side, white=65535):
    def height(x, y):
        return max(0, 1 - ((2 * x + 1 - side) ** 2 + (2 * y + 1 - side) ** 2) ** 0.5 / (0.8 * side))

    # The tilt gives a deep one many distinct values.
    return [round(white * height(x, y) * (1 - (x + 3 * y) / side / 16))
            for y in range(side) for x in range(side)]


def png_chunk(body):
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


def png(width, height, samples, bits=8):
    pitch = len(samples) // height
    rows = b"".join(b"\0" + packed(samples[at:at + pitch], bits, ">")
                    for at in range(0, len(samples), pitch))
    header = struct.pack(">IIBBxxx", width, height, bits, COLOUR_TYPES[pitch // width])
    return (PNG_SIGNATURE + png_chunk(b"IHDR" + header) + png_chunk(b"IDAT" + zlib.compress(rows))
            + png_chunk(b"IEND"))


def read_png(data):
    """Width, height, bits and the flat samples."""
    assert data.startswith(PNG_SIGNATURE)
    chunks, at = {}, 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at:at + 4], "big")
        assert zlib.crc32(data[at + 4:end]) == int.from_bytes(data[end:end + 4], "big")
        chunks[data[at + 4:at + 8]] = chunks.get(data[at + 4:at + 8], b"") + data[at + 8:end]
        at = end + 4
    width, height, bits, kind = struct.unpack(">IIBBxxx", chunks[b"IHDR"])
    step = {v: k for k, v in COLOUR_TYPES.items()}[kind] * bits // 8
    filtered, plain, above = zlib.decompress(chunks[b"IDAT"]), b"", bytes(step * (width + 1))
    for at in range(0, len(filtered), width * step + 1):
        row = bytearray(step) + filtered[at + 1:at + 1 + width * step]
        for i in range(step, len(row)):
            a, b, c = row[i - step], above[i], above[i - step]
            paeth = min((a, b, c), key=lambda guess: abs(a + b - c - guess))
            row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[filtered[at]]) % 256
        plain, above = plain + row[step:], row
    samples = list(plain) if bits == 8 else list(struct.unpack(f">{len(plain) // 2}H", plain))
    return width, height, bits, samples


def gih(tips):
    """A GIMP image pipe, from (name, side, samples) for each tip."""
    def gbr(name, side, samples):
        text = name.encode() + b"\0"
        header = struct.pack(">5I4sI", 28 + len(text), 2, side, side, 1, b"GIMP", 25)
        return header + text + bytes(samples)

    head = f"Chalk\n{len(tips)} ncells:{len(tips)} dim:1 rank0:{len(tips)} sel0:random\n"
    return head.encode() + b"".join(gbr(*tip) for tip in tips)


def zipped(entries):
    """A zip, from a dictionary of names and contents."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()
