// Checksums stop nearly every mutation at the door. So each input is tried as a file, and then as
// the fields and rows of a PNG whose checksums are right.
#include "image/png_builder.h"
#include "read_any.h"
#include "tsbm/image/detail/codec.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::test;
  ReadAny({data, size}, {});

  tsbm::detail::Cursor input({data, size});
  const PngHeader header{input.Byte(), input.Byte(), 1 << input.Byte() % 5, input.Byte() % 7,
                         input.Byte() % 2};
  FileBuilder chunks;
  chunks.Add(Chunk("PLTE", input.Take(input.Byte()))).Add(Chunk("tRNS", input.Take(input.Byte())));
  const std::size_t idat_bytes = input.Byte() + 1 + size / 4;
  ReadAny(Png(header, Deflated(input.Rest()), chunks, idat_bytes), {});
  return 0;
}
