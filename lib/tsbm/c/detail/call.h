// What every function of the C interface does: check its arguments, and turn failure into a status.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "tsbm/base/result.h"
#include "tsbm/import/options_file.h"
#include "tsbm/mask/brush_mask_registry.h"
#include "tsbm/tsbm.h"

namespace tsbm::detail::c {

// An ErrorCode can carry any status, so that a callback's comes back through the C++ library.
constexpr ErrorCode CodeOf(tsbm_status status) {
  return static_cast<ErrorCode>(static_cast<std::uint32_t>(status) - 1);
}
constexpr tsbm_status StatusOf(ErrorCode code) {
  return static_cast<tsbm_status>(static_cast<std::uint32_t>(code) + 1);
}

enum class HandleKind {
  kMasks,
  kSet,
  kPack,
  kPacker,
  kEdits,
  kWorld,
  kReplay,
  kPages,
  kHost,
  kGuest
};

/// The first base of every handle, where tsbm_free finds it.
struct Handle {
  explicit Handle(HandleKind its_kind) : kind(its_kind) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;

  const HandleKind kind;
  bool calling_back = false;
  std::atomic<int> holders = 1;  ///< The caller, and each handle that needs this one.
};

inline void Drop(Handle* handle) {
  if (--handle->holders == 0) delete handle;
}

template <HandleKind kItsKind>
struct HandleOf : Handle {
  static constexpr HandleKind kKind = kItsKind;
  HandleOf() : Handle(kKind) {}
};

/// While it lives, calls on the handle are refused.
class CallingBack {
 public:
  explicit CallingBack(Handle* handle) : handle_(handle) { handle_->calling_back = true; }
  CallingBack(const CallingBack&) = delete;
  CallingBack& operator=(const CallingBack&) = delete;
  ~CallingBack() { handle_->calling_back = false; }

 private:
  Handle* handle_;
};

// A struct that starts with its size may be shorter than today's, so it is used only through these.
// A new field must start at or past the last release's sizeof, not in its padding.
template <typename T>
T Extended(const T& given, T defaults = {}) {
  std::memcpy(&defaults, &given, given.size);
  return defaults;
}
template <typename T>
Status GiveStruct(T whole, T* out) {
  whole.size = out->size;
  std::memcpy(out, &whole, whole.size);
  return {};
}
template <typename T>
const T& StructAt(const T* array, std::size_t index) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(array) + index * array->size);
}

/// A pointer that a function was given, and what is wrong with it.
struct Argument {
  template <typename T>
  Argument(const char* its_name, T* pointer) : name(its_name) {
    if (pointer == nullptr) {
      fault = TSBM_NULL_ARGUMENT;
    } else if constexpr (std::is_pointer_v<T>) {
      *pointer = nullptr;  // The handle to be made.
    } else if constexpr (std::is_base_of_v<Handle, T>) {
      const Handle* handle = pointer;
      if (handle->kind != T::kKind || handle->calling_back) fault = TSBM_WRONG_HANDLE;
    } else if constexpr (requires { pointer->size; }) {
      const std::size_t size = pointer->size;
      if (size == 0 || size > sizeof(T) || size % alignof(T) != 0) fault = TSBM_WRONG_SIZE;
    }
  }
  /// An array, or with a count of 0 or 1, a pointer that is optional.
  template <typename T>
  Argument(const char* its_name, T* pointer, std::size_t count) : name(its_name) {
    if constexpr (requires { pointer->size; }) {
      if (count != 0) fault = Argument(name, pointer).fault;
      for (std::size_t i = 1; i < count && fault == TSBM_OK; ++i) {
        if (StructAt(pointer, i).size != pointer->size) fault = TSBM_WRONG_SIZE;
      }
    } else if (pointer == nullptr && count != 0) {
      fault = TSBM_NULL_ARGUMENT;
    }
  }

  const char* name;
  tsbm_status fault = TSBM_OK;
};

tsbm_status CallErased(const char* function, std::initializer_list<Argument> arguments,
                       Status (*run)(const void*), const void* body) noexcept;

/// Runs `body` if the arguments are sound, and leaves any failure for tsbm_message.
template <typename Body>
tsbm_status Call(const char* function, std::initializer_list<Argument> arguments,
                 const Body& body) {
  const auto run = [](const void* erased) -> Status {
    return (*static_cast<const Body*>(erased))();
  };
  return CallErased(function, arguments, run, &body);
}

/// To be made before a callback, so that a failed call of its own can lend its message.
class Callback {
 public:
  explicit Callback(const char* name);
  Status Gave(tsbm_status status) const;

 private:
  const char* name_;
  std::uint64_t failures_;
};

/// Ends a call with TSBM_CALLBACK_FAILED, from a callback that has no status to give.
struct CallbackFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// From the bytes of a .tsbm file, or of a picture.
Result<BrushMask::Ptr> MaskOfFile(const std::string& name, std::span<const std::uint8_t> bytes,
                                  const ImportSettings& settings);

/// For tsbm_findings.
void SetFindings(std::string_view text);

Error ShortBuffer(std::size_t needed, std::size_t capacity);
Status CheckIndex(std::size_t index, std::size_t count);
/// Whether `capacity` elements hold a region's rows, `pitch` apart.
Status CheckRoom(const tsbm_region& region, std::size_t pitch, std::size_t capacity);
/// The bytes of a sample of that type, if the memory is aligned for it.
Result<std::size_t> SampleBytesAt(const void* memory, std::int32_t type);

inline std::span<const std::uint8_t> BytesAt(const void* bytes, std::size_t count) {
  return {static_cast<const std::uint8_t*>(bytes), count};
}

// These give a result of unknown length.
template <typename T, typename Items, typename Convert = std::identity>
Status Give(const Items& items, T* out, std::size_t capacity, std::size_t* count,
            Convert convert = {}) {
  *count = items.size();
  if (capacity < items.size()) return ShortBuffer(items.size(), capacity);
  std::transform(items.begin(), items.end(), out, convert);
  return {};
}
Status GiveBytes(std::span<const std::uint8_t> bytes, void* out, std::size_t capacity,
                 std::size_t* count);
Status GiveText(std::string_view text, char* out, std::size_t capacity, std::size_t* count);

template <typename T, typename U>
Status GiveValue(const Result<T>& result, U* out) {
  if (!result) return result.error();
  *out = *result;
  return {};
}

}  // namespace tsbm::detail::c

struct tsbm_masks : tsbm::detail::c::HandleOf<tsbm::detail::c::HandleKind::kMasks> {
  tsbm::Result<tsbm::BrushMask::Ptr> Find(std::uint64_t hash) const;
  tsbm::Status Keep(const tsbm::Result<tsbm::BrushMask::Ptr>& mask, std::uint64_t* hash) const;

  std::shared_ptr<tsbm::BrushMaskRegistry> registry;
};
