#pragma once

#include "tsbm/terrain/heightmap.h"  // IWYU pragma: export
