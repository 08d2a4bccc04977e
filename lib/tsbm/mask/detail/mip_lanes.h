// The twin of HalveRowsScalar. mip_chain.cpp includes it once for each instruction set.

namespace {

inline Lanes MeansOfBoxes(const std::uint16_t* upper, const std::uint16_t* lower) {
  return (SumHalves(Load(upper)) + SumHalves(Load(lower)) + 2) >> 2;
}

void HalveRows(const std::uint16_t* rows, std::uint16_t* out, std::size_t count) {
  constexpr std::size_t kTexels = 2 * kLanes;
  if (count < kTexels) return HalveRowsScalar(rows, out, count);
  const std::uint16_t* below = rows + 2 * count;
  for (std::size_t i = 0; i < count; i += kTexels) {
    // The next rows are wanted soon, and are too short for the processor to see coming.
    Prefetch(rows + 4 * count + 2 * i);
    Prefetch(rows + 6 * count + 2 * i);
    Prefetch(out + count + i);
    Store(out + i, Narrow(MeansOfBoxes(rows + 2 * i, below + 2 * i),
                          MeansOfBoxes(rows + 2 * i + kTexels, below + 2 * i + kTexels)));
  }
}

}  // namespace
