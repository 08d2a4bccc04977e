// Stands in for the code in the module. What the build leaves out is in formats/missing.cpp.

#include <dlfcn.h>

#include <filesystem>

#include "tsbm/image/detail/plugin/plugin.h"

namespace tsbm {
namespace {

[[maybe_unused]] Result<const detail::Codecs*> LoadCodecs() {
  // It is built beside the command, and installed among the libraries. An RPATH would not do: in a
  // build folder CMake pads that with an empty entry, which stands for the current folder.
  std::error_code absent;
  std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe", absent).parent_path();
  if (absent) folder = "/proc/self/exe";  // So that the message names what is missing.
  if (!exists(folder / TSBM_CODECS_FILE, absent)) folder /= TSBM_CODECS_FOLDER;
  void* module = dlopen((folder / TSBM_CODECS_FILE).c_str(), RTLD_LAZY);
  const void* table = module != nullptr ? dlsym(module, "tsbm_codecs") : nullptr;
  if (table != nullptr) return static_cast<const detail::Codecs*>(table);
  return Error{ErrorCode::kUnsupportedFormat,
               std::string("the module for EXR, TIFF and zip does not load (") + dlerror() +
                   "); it needs tsbm installed whole, and the system's OpenEXR, libtiff and libzip "
                   "(on Debian, libopenexr-dev libtiff-dev libzip-dev)"};
}

template <typename Return, typename... Parameters, typename... Arguments>
Return CallCodec(Return (*detail::Codecs::*entry)(Parameters...), Arguments&... arguments) {
  static const Result<const detail::Codecs*> codecs = LoadCodecs();
  if (!codecs) return codecs.error();
  return (**codecs.*entry)(arguments...);
}

}  // namespace

#ifdef TSBM_WITH_EXR
Pixels detail::ReadExr(Bytes file, const ReadOptions& options) {
  return OrThrow(CallCodec(&Codecs::read_exr, file, options));
}
Result<std::vector<std::uint8_t>> WriteExr(const PixelView& pixels) {
  return CallCodec(&detail::Codecs::write_exr, pixels);
}
#endif

#ifdef TSBM_WITH_TIFF
Pixels detail::ReadTiff(Bytes file, const ReadOptions& options) {
  return OrThrow(CallCodec(&Codecs::read_tiff, file, options));
}
#endif

#ifdef TSBM_WITH_ZIP
BrushSet detail::ListZip(const SetFile& file, Nesting& nesting) {
  return OrThrow(CallCodec(&Codecs::list_zip, file, nesting));
}
#endif

}  // namespace tsbm
