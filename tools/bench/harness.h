// Timing and reporting for every benchmark.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tsbm::bench {

/// The wall-clock seconds that `work` takes.
double Seconds(const std::function<void()>& work);

/// Runs the contenders in turn, `rounds` times over after one round of warming up, and returns the
/// median of what each returned. A contender returns its own Seconds, so it can set up untimed.
std::vector<double> Race(const std::vector<std::function<double()>>& contenders, int rounds);

/// Stops the benchmark unless we and the peer got the same answer.
void RequireAgreement(bool agree, std::string_view name);

class Report {
 public:
  Report(std::string filter, bool json) : filter_(std::move(filter)), json_(json) {}

  /// Whether the row of this name was asked for.
  bool Wants(std::string_view name) const;
  /// A row with a speedup. Both times are seconds for one unit of the same work.
  void Compare(std::string_view name, std::string_view peer, double ours, double theirs) const;
  /// A row with a figure that has no peer.
  void Figure(std::string_view name, double value, std::string_view unit) const;
  /// Says that a row cannot run, and how to get what it lacks.
  void Skip(std::string_view name, std::string_view remedy) const;

 private:
  std::string filter_;
  bool json_;
};

// The groups of rows, one a file.
void RunPages(const Report& report);
void RunSlowestCalls(const Report& report);
void RunMips(const Report& report);
void RunPack(const Report& report);
void RunImport(const Report& report);
void RunDabs(const Report& report);
void RunEdits(const Report& report);
void RunQueries(const Report& report);
void RunLandforms(const Report& report);
void RunMaps(const Report& report);
void RunEstimates(const Report& report);
void RunEncode(const Report& report);

}  // namespace tsbm::bench
