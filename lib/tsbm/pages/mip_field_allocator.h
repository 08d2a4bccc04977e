// MipFieldAllocator, the default allocator.
#pragma once

#include "tsbm/pages/first_fit/allocator.h"
