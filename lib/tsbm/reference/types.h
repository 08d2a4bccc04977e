// The basic types that code written for the reference pages uses, in the global namespace.
#pragma once

#include <cstdint>
#include <span>

using uint8 = std::uint8_t;
using uint16 = std::uint16_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using int32 = std::int32_t;
using int64 = std::int64_t;

template <typename Element>
using TArrayView = std::span<Element>;
template <typename Element>
using TConstArrayView = std::span<const Element>;
