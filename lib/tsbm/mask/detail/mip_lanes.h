// The twin of HalveRowsScalar. mip_chain.cpp includes it once for each instruction set.

namespace {

void HalveRows(const std::uint16_t* rows, std::uint16_t* out, std::size_t count) {
  constexpr std::size_t kTexels = 2 * kLanes;
  if (count < kTexels) return HalveRowsScalar(rows, out, count);
  const std::uint16_t* below = rows + 2 * count;
  for (std::size_t i = 0; i < count; i += kTexels) {
    // The next rows are wanted soon, and are too short for the processor to see coming. Narrow
    // vectors would ask for each line several times.
    if constexpr (kLanes > 4) {
      Prefetch(rows + 4 * count + 2 * i);
      Prefetch(rows + 6 * count + 2 * i);
      Prefetch(out + count + i);
    }
    const Lanes left = SumHalves(Load(rows + 2 * i), Load(below + 2 * i));
    const Lanes right = SumHalves(Load(rows + 2 * i + kTexels), Load(below + 2 * i + kTexels));
    Store(out + i, Quarters(left, right));
  }
}

}  // namespace
