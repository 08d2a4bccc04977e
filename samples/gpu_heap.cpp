// A GPU-style heap in bytes. It grows when it must, defragments a little each frame, gives back the
// end that this frees, and records a trace:
//   gpu_heap gpu.ops && mipfield replay gpu.ops --compare
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "tsbm/pages/first_fit/recorder.h"

namespace {

class GpuHeap {
 public:
  using Id = std::uint64_t;  // A resource keeps its id when it moves.

  static constexpr std::uint64_t kPageBytes = 4 << 10;
  static constexpr std::uint64_t kTextureAlignment = 64 << 10;

  explicit GpuHeap(tsbm::Recorder<tsbm::HeapStorage>::Sink trace)
      : calls_(pages_, std::move(trace)) {}

  /// The alignment is a power of two. Nothing if the heap is at its limit.
  std::optional<Id> Create(std::uint64_t bytes, std::uint64_t alignment) {
    const Resource resource{next_id_++, PagesFor(alignment)};
    std::optional<std::uint64_t> first;
    while (!(first = calls_.Allocate(PagesFor(bytes), resource.alignment))) {
      if (!SetPages(pages_.NumPages() + kChunkPages)) return std::nullopt;
    }
    Put(resource, *first);
    return resource.id;
  }

  void Destroy(Id id) {
    const std::uint64_t first = first_of_.extract(id).mapped();
    resource_at_.erase(first);
    calls_.Free(first);
  }

  /// Good until the next Create or EndFrame.
  std::uint8_t* Data(Id id) { return &memory_[first_of_.at(id) * kPageBytes]; }

  /// Returns the bytes copied, which are at most `budget`.
  std::uint64_t EndFrame(std::uint64_t budget) {
    std::uint64_t moved = 0;
    if (pages_.LargestFreeRun() < pages_.FreePages() * 3 / 4) {
      moved = calls_.Defragment(
          budget / kPageBytes,
          [&](std::uint64_t first) { return resource_at_.at(first).alignment; },
          [&](std::uint64_t from, std::uint64_t to, std::uint64_t count) {
            // On a GPU, one batch of copies, with a barrier before the old pages are written again.
            std::memcpy(&memory_[to * kPageBytes], &memory_[from * kPageBytes], count * kPageBytes);
            Put(resource_at_.extract(from).mapped(), to);
          });
    }
    // This is refused while anything lies in the last chunk.
    if (pages_.FreePages() > 2 * kChunkPages) SetPages(pages_.NumPages() - kChunkPages);
    return moved * kPageBytes;
  }

  std::uint64_t Bytes() const { return memory_.size(); }

 private:
  static constexpr std::uint64_t kChunkPages = (2 << 20) / kPageBytes;
  static constexpr std::uint64_t kMostPages = (256 << 20) / kPageBytes;

  struct Resource {
    Id id;
    std::uint64_t alignment;  // In pages.
  };

  static std::uint64_t PagesFor(std::uint64_t bytes) {
    return bytes == 0 ? 1 : (bytes - 1) / kPageBytes + 1;
  }

  bool SetPages(std::uint64_t pages) {
    if (pages > kMostPages || !calls_.SetNumPages(pages)) return false;
    memory_.resize(pages * kPageBytes);  // On a GPU, binds or unbinds a chunk of a sparse buffer.
    return true;
  }

  void Put(Resource resource, std::uint64_t first) {
    resource_at_[first] = resource;
    first_of_[resource.id] = first;
  }

  tsbm::MipFieldAllocator<tsbm::HeapStorage> pages_{kChunkPages, {kTextureAlignment / kPageBytes}};
  tsbm::Recorder<tsbm::HeapStorage> calls_;  // To stop recording, call pages_ in its place.
  std::vector<std::uint8_t> memory_ = std::vector<std::uint8_t>(kChunkPages * kPageBytes);
  std::map<std::uint64_t, Resource> resource_at_;
  std::map<Id, std::uint64_t> first_of_;
  Id next_id_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: gpu_heap TRACE\n", stderr), 2;
  std::ofstream trace(argv[1]);
  GpuHeap heap([&](std::string_view line) { trace << line; });

  // A busy level streams in and out, and then a small one. Each resource is filled with its id.
  std::mt19937_64 random(1);
  std::vector<std::pair<GpuHeap::Id, std::uint64_t>> live;
  std::uint64_t peak = 0;
  std::uint64_t copied = 0;
  for (int frame = 0; frame < 400; ++frame) {
    const std::size_t wanted = frame < 200 ? 200 : 50;
    for (int count = 0; count < 3 && live.size() >= wanted; ++count) {
      std::swap(live[random() % live.size()], live.back());
      const auto [id, bytes] = live.back();
      const std::uint8_t* const data = heap.Data(id);
      if (data[0] != id % 251 || std::memcmp(data, data + 1, bytes - 1) != 0) {
        return std::fputs("a resource lost its contents\n", stderr), 1;
      }
      heap.Destroy(id);
      live.pop_back();
    }
    for (int count = 0; count < 5 && live.size() < wanted; ++count) {
      const bool texture = random() % 4 == 0;
      const std::uint64_t bytes = 1 + random() % (texture ? 512 << 10 : 96 << 10);
      const auto id = heap.Create(bytes, texture ? GpuHeap::kTextureAlignment : 256);
      if (!id) return std::fputs("out of video memory\n", stderr), 1;
      std::memset(heap.Data(*id), static_cast<int>(*id % 251), bytes);
      live.emplace_back(*id, bytes);
    }
    peak = std::max(peak, heap.Bytes());
    copied += heap.EndFrame(512 << 10);
  }
  if (!trace.flush()) return std::perror(argv[1]), 1;
  std::printf("grew to %d MiB, copied %d KiB, and shrank to %d MiB\n", static_cast<int>(peak >> 20),
              static_cast<int>(copied >> 10), static_cast<int>(heap.Bytes() >> 20));
}
