// Whatever an options file is allowed to say, Import accepts as sound or refuses.
#include "tsbm/import/import.h"
#include "tsbm/import/options_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tsbm::ImportSettings settings;
  if (!tsbm::ReadOptionsFile({reinterpret_cast<const char*>(data), size}, settings)) return 0;
  const float samples[] = {0, 0.25F, 1, 0.5F, 0, 2};
  if (settings.import.side > 64) return 0;
  static_cast<void>(tsbm::Import({samples, {3, 2}, 1, tsbm::SampleType::kF32}, settings.import));
  return 0;
}
