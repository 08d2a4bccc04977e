#include "tsbm/image/detail/plugin/plugin.h"

using namespace tsbm;
using namespace tsbm::detail;

extern "C" const Codecs tsbm_codecs{
    [](Bytes file, const ReadOptions& options) { return Caught(ReadExr, file, options); }, WriteExr,
    [](Bytes file, const ReadOptions& options) { return Caught(ReadTiff, file, options); },
    [](const SetFile& file, Nesting& nesting) { return Caught(ListZip, file, nesting); }};
