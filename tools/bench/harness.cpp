#include "bench/harness.h"

#include <algorithm>
#include <chrono>

#include "common/io/console.h"
#include "common/io/json.h"

namespace tsbm::bench {
namespace {

std::string TimeText(double seconds) {
  if (seconds < 1e-6) return fmt::format("{:.1f} ns", seconds * 1e9);
  if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
  return fmt::format("{:.1f} ms", seconds * 1e3);
}

}  // namespace

double Seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> Race(const std::vector<std::function<double()>>& contenders, int rounds) {
  std::vector<std::vector<double>> times(contenders.size());
  for (const auto& contender : contenders) contender();
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) times[i].push_back(contenders[i]());
  }
  std::vector<double> medians;
  for (std::vector<double>& taken : times) {
    std::ranges::sort(taken);
    medians.push_back(taken[taken.size() / 2]);
  }
  return medians;
}

void RequireAgreement(bool agree, std::string_view name) {
  if (agree) return;
  throw cli::Failure{cli::Exit::kNo, "disagreement", "our result and the peer's differ",
                     std::string(name)};
}

bool Report::Wants(std::string_view name) const {
  return name.find(filter_) != std::string_view::npos;
}

void Report::Compare(std::string_view name, std::string_view peer, double ours,
                     double theirs) const {
  if (json_) {
    cli::PrintJson({{"name", name},
                    {"peer", peer},
                    {"speedup", theirs / ours},
                    {"seconds", ours},
                    {"peer_seconds", theirs}});
  } else {
    cli::Print("{:<34} {:>6.2f}x {:>9}  {} {}\n", name, theirs / ours, TimeText(ours), peer,
               TimeText(theirs));
  }
  cli::Flush();
}

void Report::Figure(std::string_view name, double value, std::string_view unit) const {
  if (json_) {
    cli::PrintJson({{"name", name}, {"value", value}, {"unit", unit}});
  } else {
    cli::Print("{:<34} {:>7.{}f} {}\n", name, value, value < 1000 ? 2 : 0, unit);
  }
  cli::Flush();
}

void Report::Skip(std::string_view name, std::string_view remedy) const {
  if (json_) cli::PrintJson({{"name", name}, {"skipped", remedy}});
  cli::Note(fmt::format("{:<34} skipped: {}", name, remedy));
}

}  // namespace tsbm::bench
