// A GPU-style heap. It grows when it must, defragments a little each frame, and gives back the end
// that this frees. Given a file, it writes each buffer's lifetime there, to choose an allocator by:
//   gpu_heap gpu.csv && mipfield replay gpu.csv --page-size 16K --compare
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <list>
#include <random>
#include <vector>

#include "tsbm/pages/heap.h"

namespace {

struct Buffer {
  int number;
  int first_frame;
  std::uint64_t alignment;
  tsbm::HeapAllocation place{};
};

// Change this one word to MipFieldAllocator, PlainAllocator or LockFreeAllocator.
using Heap = tsbm::ByteHeap<tsbm::GapAllocator, Buffer*>;

constexpr std::uint64_t kChunk = 2 << 20;
constexpr std::uint64_t kMostBytes = 256 << 20;

Heap heap(kChunk, /*page_bytes=*/16 << 10);
std::vector<std::uint8_t> video_memory(kChunk);
int moves = 0;

bool SetCapacity(std::uint64_t bytes) {
  if (bytes > kMostBytes || !heap.SetCapacity(bytes)) return false;
  video_memory.resize(bytes);  // On a GPU, this binds or unbinds a chunk of a sparse buffer.
  return true;
}

// Each buffer is filled with its number.
bool Create(Buffer& buffer, std::uint64_t bytes) {
  while (!(buffer.place = heap.Allocate(bytes, buffer.alignment, &buffer))) {
    if (!SetCapacity(heap.Capacity() + kChunk)) return false;
  }
  std::memset(&video_memory[buffer.place.offset], buffer.number % 251, bytes);
  return true;
}

bool IsIntact(const Buffer& buffer) {
  const std::uint8_t* const bytes = &video_memory[buffer.place.offset];
  return bytes[0] == buffer.number % 251 && !std::memcmp(bytes, bytes + 1, buffer.place.size - 1);
}

// On a GPU, a frame's moves are one batch of copies, with a barrier before the old bytes are
// reused.
void Move(Buffer* buffer, std::uint64_t from, tsbm::HeapAllocation to) {
  std::memcpy(&video_memory[to.offset], &video_memory[from], to.size);
  buffer->place = to;
  if (++moves > 3) return;
  std::printf("buffer %d moves from %d KiB to %d KiB\n", buffer->number,
              static_cast<int>(from >> 10), static_cast<int>(to.offset >> 10));
}

void EndFrame() {
  const tsbm::HeapStats stats = heap.Stats();
  if (stats.largest_free < stats.free * 3 / 4) heap.Defragment(/*budget=*/1 << 20, Move);
  // This is refused while anything lies in the last chunk.
  if (stats.free > kChunk * 3 / 2) SetCapacity(stats.capacity - kChunk);
}

}  // namespace

int main(int argc, char** argv) {
  std::ofstream trace;
  if (argc > 1) trace.open(argv[1]);
  trace << "id,lower,upper,size,alignment\n";

  // A busy level streams in and out, then a small one, and at last everything goes.
  constexpr int kFrames = 400;
  std::mt19937_64 random(1);
  std::list<Buffer> buffers;
  int made = 0;
  std::uint64_t peak = 0;
  for (int frame = 0; frame <= kFrames; ++frame) {
    const std::size_t wanted = frame < kFrames / 2 ? 200 : 50;
    const std::size_t going = frame == kFrames ? buffers.size() : buffers.size() < wanted ? 0 : 3;
    for (std::size_t count = 0; count < going; ++count) {
      const auto buffer = std::next(buffers.begin(), static_cast<int>(random() % buffers.size()));
      if (!IsIntact(*buffer)) return std::fputs("a buffer lost its contents\n", stderr), 1;
      trace << buffer->number << ',' << buffer->first_frame << ',' << frame << ','
            << buffer->place.size << ',' << buffer->alignment << '\n';
      heap.Free(buffer->place);
      buffers.erase(buffer);
    }
    if (frame == kFrames) break;
    for (int count = 0; count < 5 && buffers.size() < wanted; ++count) {
      const bool texture = random() % 4 == 0;
      buffers.push_back({++made, frame, texture ? 64U << 10 : 256U});
      if (!Create(buffers.back(), 1 + random() % (texture ? 512 << 10 : 96 << 10))) {
        return std::fputs("out of video memory\n", stderr), 1;
      }
    }
    peak = std::max(peak, heap.Capacity());
    EndFrame();
  }
  if (argc > 1 && !trace.flush()) return std::perror(argv[1]), 1;
  std::printf("the heap grew to %d MiB, and after %d moves it shrank to %d MiB\n",
              static_cast<int>(peak >> 20), moves, static_cast<int>(heap.Capacity() >> 20));
  std::printf("%d buffers were made, and all were intact\n", made);
}
