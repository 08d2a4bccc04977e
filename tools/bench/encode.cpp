// The whole tsbm process, against programs that only get the same samples out of the same PNG.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "bench/harness.h"
#include "bench/process.h"
#include "bench/terrain_png.h"
#include "common/cli/failure.h"
#include "common/io/files.h"
#include "tsbm/base/detail/byte_order.h"

namespace tsbm::bench {
namespace {

namespace fs = std::filesystem;

// A program that leaves the samples at the end of the file `output`.
struct Contender {
  std::string name;
  CommandLine command;
  std::string output;
  bool prints = false;
  bool big_endian = false;

  // Old output is removed untimed, so that every run writes a new file.
  double operator()() const {
    fs::remove_all(output);
    return prints ? TimeProcess(command, output) : TimeProcess(command);
  }
};

Contender Ours(const std::string& input, const std::string& output) {
  return {"tsbm", {TSBM_TOOL, "encode", input, "-o", output}, output};
}

// The quickest way that each offers. From RGBA they take alpha, as we find that we should.
std::vector<Contender> Peers(const std::string& png, const TerrainPng& kind,
                             const Scratch& scratch) {
  const std::string raw = scratch / "peer.raw";
  Contender vips{"vips", {"vips", "rawsave", png, raw}, raw, false, !detail::kLittleEndian};
  Contender magick{"ImageMagick", {"convert", png, "-endian", "LSB", "gray:" + raw}, raw};
  Contender netpbm{"pngtopam", {"pngtopam", png}, raw, true, true};
  if (kind.channels == 4) {
    vips.command = {"vips", "extract_band", png, raw, "3"};
    magick.command = {"convert", png, "a:" + raw};
    netpbm.command = {"pngtopam", "-alpha", png};
  }
  return {vips, magick, netpbm};
}

bool Agrees(const Contender& peer, const Contender& ours, const TerrainPng& kind) {
  const std::size_t size = static_cast<std::size_t>(kind.side) * kind.side * kind.bits / 8;
  const ByteBuffer mask = cli::ReadFile(ours.output);
  const ByteBuffer theirs = cli::ReadFile(peer.output);
  if (mask.size() < size || theirs.size() < size) return false;
  const cli::ByteSpan a = mask.bytes().last(size);
  const cli::ByteSpan b = theirs.bytes().last(size);
  const std::size_t swap = peer.big_endian && kind.bits == 16 ? 1 : 0;
  for (std::size_t i = 0; i < size; ++i) {
    if (a[i] != b[i ^ swap]) return false;
  }
  return true;
}

void RacePeers(const Report& report, const std::string& name, const std::string& png,
               const TerrainPng& kind) {
  const Scratch scratch;
  const Contender ours = Ours(png, scratch / "ours.tsbm");
  Contender scalar = ours;
  scalar.command.insert(scalar.command.begin(), {"env", "TSBM_SIMD=off"});

  if (IsInstalled("time")) {
    report.Figure(name + "/memory", PeakMebibytes(ours.command), "MiB at peak");
  } else {
    report.Skip(name + "/memory", "install time");
  }

  const std::vector<Contender> peers = Peers(png, kind, scratch);
  if (!std::ranges::all_of(peers, [](const Contender& p) { return IsInstalled(p.command[0]); })) {
    return report.Skip(name, "install libvips-tools, imagemagick and netpbm");
  }
  std::vector<std::function<double()>> contenders{ours, scalar};
  for (const Contender& peer : peers) {
    peer();
    for (const Contender& either : {ours, scalar}) {
      either();
      RequireAgreement(Agrees(peer, either, kind), name);
    }
    contenders.emplace_back(peer);
  }
  const std::vector<double> times = Race(contenders, 11);
  const auto fastest = std::min_element(times.begin() + 2, times.end());
  const std::string& peer = peers[fastest - times.begin() - 2].name;
  report.Compare(name, peer, times[0], *fastest);
  report.Compare(name + "/scalar", peer, times[1], *fastest);
}

void RunGenerated(const Report& report, const std::string& name, const TerrainPng& kind) {
  if (!report.Wants(name)) return;
  const Scratch scratch;
  cli::WriteFile(scratch / "in.png", {MakeTerrainPng(kind)});
  RacePeers(report, name, scratch / "in.png", kind);
}

void RunRealStamp(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return;
  const char* corpus = std::getenv("TSBM_CORPUS");
  const fs::path stamp =
      fs::path(corpus != nullptr ? corpus : "") / "brushes/roland/Stamp 005 - Ridged.png";
  if (!fs::exists(stamp)) return report.Skip(name, "set TSBM_CORPUS to the corpus's folder");
  RacePeers(report, name, stamp, {2048, 16, 1});
}

// What a build system pays for each call.
void RunStartUp(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return;
  if (!IsInstalled("vips")) return report.Skip(name, "install libvips-tools");
  const Scratch scratch;
  constexpr TerrainPng kSmall{64, 8, 1};
  cli::WriteFile(scratch / "in.png", {MakeTerrainPng(kSmall)});
  const Contender encode = Ours(scratch / "in.png", scratch / "in.tsbm");
  const Contender vips = Peers(scratch / "in.png", kSmall, scratch)[0];
  encode();
  const auto hash = [&] { return TimeProcess({TSBM_TOOL, "hash", encode.output}); };
  const std::vector<double> times = Race({hash, vips}, 51);
  RequireAgreement(Agrees(vips, encode, kSmall), name);
  report.Compare(name, vips.name, times[0], times[1]);
}

void RunFolder(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return;
  if (std::thread::hardware_concurrency() < 2) return report.Skip(name, "it needs two cores");
  constexpr int kFiles = 64;
  const Scratch scratch;
  fs::create_directory(scratch / "in");
  cli::WriteFile(scratch / "one.png", {MakeTerrainPng({1024, 16, 1})});
  for (int i = 0; i < kFiles; ++i) {
    fs::copy_file(scratch / "one.png", scratch / fmt::format("in/{}.png", i));
  }
  const auto on = [&](const std::string& cores) {
    Contender ours = Ours(scratch / "in", scratch / cores);
    ours.command.insert(ours.command.end(), {"-j", cores});
    return ours;
  };
  const std::vector<double> times = Race({on("2"), on("1")}, 9);
  for (int i = 0; i < kFiles; ++i) {
    const ByteBuffer one = cli::ReadFile(scratch / fmt::format("1/{}.tsbm", i));
    const ByteBuffer two = cli::ReadFile(scratch / fmt::format("2/{}.tsbm", i));
    RequireAgreement(std::ranges::equal(one.bytes(), two.bytes()), name);
  }
  report.Compare(name, "one core", times[0], times[1]);
}

void RunScale(const Report& report, int side) {
  const std::string name = fmt::format("encode/scale/{}", side);
  if (!report.Wants(name)) return;
  const Scratch scratch;
  // At zlib's default level, the largest would take minutes to make.
  cli::WriteFile(scratch / "in.png", {MakeTerrainPng({side, 16, 1, /*zlib_level=*/1})});
  const double seconds = Race({Ours(scratch / "in.png", scratch / "in.tsbm")}, 5)[0];
  report.Figure(name, seconds * 1e9 / side / side, "ns a sample");
}

}  // namespace

void RunEncode(const Report& report) {
  RunGenerated(report, "encode/gray16", {4096, 16, 1});
  RunGenerated(report, "encode/gray8", {2048, 8, 1});
  RunGenerated(report, "encode/rgba8", {2048, 8, 4});
  RunRealStamp(report, "encode/stamp");
  RunStartUp(report, "encode/start-up");
  RunFolder(report, "encode/folder");
  for (const int side : {1024, 4096, 16384}) RunScale(report, side);
}

}  // namespace tsbm::bench
