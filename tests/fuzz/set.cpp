// Built once for each kind of set. An input is tried as a file, and then behind that kind's start:
// for a zip, as an entry whose checksums are right.
#include "image/zip_builder.h"
#include "read_any.h"
#include "tsbm/image/brush_set.h"

namespace {

void ReadSet(std::span<const std::uint8_t> file) {
  const tsbm::Result<tsbm::BrushSet> set = tsbm::OpenBrushSet(file, "set." TSBM_EXTENSION);
  if (!set) return;
  if (set->tips.empty()) std::abort();
  for (const tsbm::Tip& tip : set->tips) tsbm::test::CheckReading(tip.read, {});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsbm::test;
  ReadSet({data, size});
  const std::string_view kind = TSBM_EXTENSION;
  const Blob input(data, data + size);
  FileBuilder file;
  if (kind == "abr")
    file.Big(2, {6, 1}).Text("8BIMsamp").Section(input).Text("8BIMdesc").Section(input);
  if (kind == "gih") file.Text("Name\n3\n").Add(input);
  if (kind == "vbr")
    file.Text(size % 2 == 0 ? "GIMP-VBR\n1.0\n" : "GIMP-VBR\n1.5\nName\nsquare\n").Add(input);
  if (kind == "zip")
    file.Add(Zip({{"a.bundle", Zip({{"brushes/a.gbr", input}})}, {"b.abr", input}}));
  ReadSet(Blob(file));
  return 0;
}
