#include "tsbm/image/detail/plugin/plugin.h"

using namespace tsbm::detail;

extern "C" const Codecs tsbm_codecs{ReadExr, tsbm::WriteExr, ReadTiff, ListZip, ListBundle};
