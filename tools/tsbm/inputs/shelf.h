// What one load of a scene leaves for the next: the files that it read, and what it decoded.
#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tsbm::cli {

class Shelf {
 public:
  /// Starts another load, which watches files afresh.
  void Begin();
  /// Drops what this load had no use for.
  void Tidy();

  /// Call before reading a file, or looking for one.
  void Watch(const std::string& file);
  /// The same for a mask or a heightmap, which options files go with.
  void WatchPicture(const std::string& path);
  /// Whether a watched file was written, replaced, made or removed since the last call.
  bool Changed();

  /// What was kept under this key, or null if its picture has changed since.
  template <typename T>
  const T* Find(const std::string& key) {
    return std::any_cast<T>(FindAny(key));
  }
  /// Keeps what was made of a picture.
  void Keep(const std::string& key, const std::string& path, std::any value);

 private:
  struct Stamp {
    std::int64_t written;
    std::uintmax_t size;

    static Stamp Of(const std::string& file);
    friend bool operator==(const Stamp&, const Stamp&) = default;
  };
  struct Kept {
    std::any value;
    std::map<std::string, Stamp> sources;
    bool used = true;
  };

  const std::any* FindAny(const std::string& key);

  std::map<std::string, Stamp> watched_;
  std::map<std::string, Kept> kept_;
};

}  // namespace tsbm::cli
