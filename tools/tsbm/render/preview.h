// Pictures in the terminal, where a character is one pixel wide and two high.
#pragma once

#include "tsbm/import/pixels.h"

namespace tsbm::cli {

/// The pixels that the terminal has room for, less `text_lines` of other output.
Size PreviewRoom(int text_lines);

/// An 8-bit picture of a plane, as large as fits in `room` in its own proportions.
Pixels Thumbnail(const PixelView& plane, Size room, bool shade = false);

/// Prints an 8-bit plane pixel for pixel: half blocks where there is colour, else ASCII.
void PrintPreview(const PixelView& picture);

/// Copies one 8-bit plane onto another, inside which it must fit.
void Paste(const PixelView& picture, Pixels& onto, int col, int row);
/// An 8-bit plane of one gray.
Pixels Blank(Size size, std::uint8_t gray);

}  // namespace tsbm::cli
