// Many masks in one file, found by hash or by name. tsbm-pack(5) gives the bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tsbm/mask/brush_mask.h"
#include "tsbm/mask/brush_mask_registry.h"

namespace tsbm {

inline constexpr std::uint8_t kPackFormatVersion = 1;
inline constexpr std::size_t kPackMaxNameBytes = 4096;
/// What Pack::LoadAll unpacks at most, unless it is given another limit.
inline constexpr std::uint64_t kPackMaxUnpackedBytes = std::uint64_t{8} << 30;

/// What a pack's index says of one name. Several names may have one mask.
struct PackEntry {
  std::string_view name;  ///< Within the pack's bytes. Any text: do not trust it as a path.
  std::uint64_t hash;
  MaskShape shape;
  std::size_t packed_bytes;
};

/// A view of a pack's bytes, which must outlive it and may be untrusted. Any thread may use it.
class Pack {
 public:
  /// Whether the bytes start as a pack does, of any version. Four are enough.
  static bool HasMagic(std::span<const std::uint8_t> bytes);
  /// Checks the index, and reads no mask.
  static Result<Pack> Open(std::span<const std::uint8_t> bytes);
  static Result<Pack> Open(std::vector<std::uint8_t>&&) = delete;

  /// The number of names.
  std::size_t Count() const;
  /// The number of distinct masks.
  std::size_t MaskCount() const;
  /// For an index below Count, in the order of the names' bytes.
  PackEntry Entry(std::size_t index) const;
  std::optional<PackEntry> Find(std::string_view name) const;
  bool Holds(std::uint64_t hash) const;

  /// Unpacks one mask, as BrushMask's makers would make it, and checks it against its hash. Damage
  /// to another mask does not matter. Under 200 KB can hold a mask of 683 MiB: a program that takes
  /// packs from strangers should look at the entry's shape first.
  Result<BrushMask::Ptr> Load(std::uint64_t hash,
                              std::pmr::memory_resource* resource = nullptr) const;
  Result<BrushMask::Ptr> Load(std::string_view name,
                              std::pmr::memory_resource* resource = nullptr) const;
  /// About how much memory all its masks would take, with their mips. It reads only the index.
  std::uint64_t UnpackedBytes() const;
  /// Adds every mask that it can to the registry, and gives the first error, if there was one. If
  /// UnpackedBytes is above `most_bytes` it adds none, and gives kPastLimit.
  Result<void> LoadAll(BrushMaskRegistry& registry, std::pmr::memory_resource* resource = nullptr,
                       std::uint64_t most_bytes = kPackMaxUnpackedBytes) const;

 private:
  Pack() = default;

  std::span<const std::uint8_t> masks_, names_, text_, data_;  // The sections.
};

/// Makes a pack, holding only packed bytes meanwhile. Threads may add at once, and in any order:
/// the same names and masks, with the same zstd, give the same bytes.
class PackWriter {
 public:
  /// A name is 1 to kPackMaxNameBytes bytes, with no NUL. Refuses one that is not, or that another
  /// mask has (kBadValue), and other samples under a hash that was added (kHashCollision).
  Result<void> Add(std::string_view name, const BrushMask& mask);
  std::size_t MaskCount() const;
  std::vector<std::uint8_t> Bytes() const;

 private:
  struct Packed {
    MaskShape shape;
    std::vector<std::uint8_t> data;
  };

  mutable std::mutex mutex_;
  std::map<std::uint64_t, Packed> masks_;
  std::map<std::string, std::uint64_t, std::less<>> names_;
  std::size_t text_bytes_ = 0;
};

}  // namespace tsbm
