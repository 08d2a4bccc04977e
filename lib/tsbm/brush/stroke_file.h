#pragma once

#include "tsbm/terrain/stroke.h"  // IWYU pragma: export
