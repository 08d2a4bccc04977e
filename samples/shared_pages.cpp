// Standard containers on a PageResource, from several threads.
#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <map>
#include <memory_resource>
#include <numeric>
#include <thread>
#include <vector>

#include "tsbm/pages/page_resource.h"

namespace {

// Large buffers take whole pages. Small nodes share pages, through a pool of the thread's own.
long long SumOfSquares(tsbm::PageResource& pages, int count) {
  std::pmr::unsynchronized_pool_resource pool(&pages);
  std::pmr::map<int, long long> squares(&pool);
  std::pmr::vector<long long> terms(&pages);
  for (int i = 1; i <= count; ++i) terms.push_back(squares[i] = 1LL * i * i);
  return std::reduce(terms.begin(), terms.end());
}

}  // namespace

int main() try {
  std::vector<std::byte> memory(16 << 20);
  tsbm::PageResource pages(memory, 4096);

  std::array<long long, 4> sums{};
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (long long& sum : sums) threads.emplace_back([&] { sum = SumOfSquares(pages, 10'000); });
  for (std::thread& thread : threads) thread.join();

  const auto used = pages.Inspect([](const auto& allocator) { return allocator.UsedPages(); });
  std::printf("sum %lld, with %d pages still in use\n", std::reduce(sums.begin(), sums.end()),
              static_cast<int>(used));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
