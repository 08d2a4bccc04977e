#include "view/server.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <random>

#include "common/io/console.h"
#include "common/io/system.h"
#include "outputs/probe.h"
#include "tsbm/terrain/edit_formats.h"
#include "view/http/http.h"
#include "view/page_files.h"

namespace tsbm::cli {
namespace {

constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string RandomToken() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

HttpReply Refusal(int status, const std::string& why) {
  return {status, "text/plain; charset=utf-8", why + "\n"};
}

HttpReply JsonReply(const Json& json) {
  return {200, "application/json", json.dump(-1, ' ', true, Json::error_handler_t::replace)};
}

// Another site can point a name of its own at this machine, but cannot make it one of these.
bool IsOurHost(const HttpRequest& request) {
  return std::ranges::any_of(std::array{"127.0.0.1", "localhost"}, [&](const char* name) {
    return request.host == fmt::format("{}:{}", name, request.port) ||
           (request.port == 80 && request.host == name);
  });
}

// It takes as long wherever they differ, so that the time tells nothing of the secret.
bool StartsWithSecret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

std::string_view QueryText(const HttpRequest& request, const char* name) {
  const auto found = request.query.find(name);
  return found == request.query.end() ? std::string_view() : found->second;
}

std::int64_t QueryNumber(const HttpRequest& request, const char* name, std::int64_t least,
                         std::int64_t most) {
  return Must(ParseInteger(QueryText(request, name), least, most), name);
}

// For each tile, its heights, its paint and any layer that was asked for. Each is its hash and its
// size, as 32-bit numbers, and then its bytes, padded to four. `have` lists the hashes that the
// page holds, in the same order, and where they agree the bytes are left out.
HttpReply AnswerTiles(Board& board, const HttpRequest& request) {
  const Sheet sheet{
      static_cast<int>(QueryNumber(request, "level", 0, 31)),
      {QueryNumber(request, "x", 0, INT32_MAX), QueryNumber(request, "y", 0, INT32_MAX),
       QueryNumber(request, "across", 1, 9), QueryNumber(request, "down", 1, 9)}};
  const auto tiles = board.Ask(QueryNumber(request, "version", 0, INT64_MAX), sheet);
  if (tiles.empty()) return {204};

  const std::string_view layer = QueryText(request, "layer");
  std::string_view have = QueryText(request, "have");
  HttpReply reply{200, "application/octet-stream"};
  const auto add = [&](const Plane& plane) {
    const bool held = TakeUntil(have, '.') == std::to_string(plane.hash);
    const auto size = static_cast<std::uint32_t>(held ? 0 : plane.bytes.size());
    const std::uint32_t head[] = {plane.hash, size};
    reply.body.append(reinterpret_cast<const char*>(head), sizeof head);
    reply.body.append(plane.bytes, 0, size).append(-size % 4, '\0');
  };
  for (const auto& tile : tiles) {
    add(tile->heights);
    add(tile->paint);
    if (layer.empty()) continue;
    const auto found = tile->layers.find(layer);
    found != tile->layers.end() ? add(found->second) : add({});
  }
  return reply;
}

class Router {
 public:
  Router(std::shared_ptr<Board> board, std::string root)
      : board_(std::move(board)), root_(std::move(root)) {}

  HttpReply Answer(const HttpRequest& request) {
    HttpReply reply;
    try {
      reply = Route(request);
    } catch (...) {
      reply = Refusal(400, Printable(Describe(CurrentFailure())));
    }
    reply.headers = {{"Content-Security-Policy", kPagePolicy},
                     {"Cache-Control", "no-store"},
                     {"Cross-Origin-Resource-Policy", "same-origin"},
                     {"Referrer-Policy", "no-referrer"},
                     {"X-Content-Type-Options", "nosniff"}};
    return reply;
  }

 private:
  HttpReply Route(const HttpRequest& request) {
    if (!IsOurHost(request) || !StartsWithSecret(request.path, root_)) {
      return Refusal(403, "Open the whole address that 'tsbm view' printed. Each run has its own.");
    }
    if (request.method != "GET") return Refusal(405, "Only GET is allowed.");
    const std::string name = request.path.substr(root_.size());
    if (name == "state") {
      return JsonReply(board_->StateAfter(QueryNumber(request, "after", 0, INT64_MAX)));
    }
    if (name == "tiles") return AnswerTiles(*board_, request);
    if (name == "probe") return AnswerProbe(Must(ParsePoint(QueryText(request, "at")), "at"));
    const auto file = PageFile::Named(name.empty() ? "index.html" : name);
    if (!file) return Refusal(404, "There is no such page.");
    return {200, file->MediaType(), std::string(file->text)};
  }

  // The record of `tsbm probe --json`, and the text of its lines. A later probe or save cancels it.
  HttpReply AnswerProbe(WorldPoint at) {
    const std::uint64_t number = ++probes_;
    const std::shared_ptr<const Save> save = board_->Shown();
    if (!save) return {204};
    Json record;
    try {
      record = Probe(save->Exact(), at, [&](std::int64_t, std::int64_t) {
        if (probes_ != number || board_->Shown() != save) throw UsageFailure("Cancelled.");
      });
    } catch (const Failure& failure) {
      return JsonReply({{"error", Printable(failure.message)}});
    }
    const std::span<const Edit> edits = save->Exact().Edits();
    Json sources = Json::array();
    for (const std::int64_t line : record["lines"]) {
      const auto edit = std::ranges::find(edits, line, &Edit::line);
      const std::int64_t brush = edit == edits.end() ? 0 : edit->brush_line;
      sources.push_back({{"line", line},
                         {"text", LineText(save->lines, line)},
                         {"brush", brush == line ? "" : LineText(save->lines, brush)}});
    }
    record["sources"] = std::move(sources);
    return JsonReply(record);
  }

  std::shared_ptr<Board> board_;
  std::string root_;
  std::atomic<std::uint64_t> probes_ = 0;
};

}  // namespace

std::string StartServer(std::shared_ptr<Board> board, int port) {
#ifdef TSBM_HTTP_FILE
  const auto serve = reinterpret_cast<decltype(&TsbmServeLoopback)>(
      ModuleSymbol(TSBM_HTTP_FOLDER, TSBM_HTTP_FILE, "TsbmServeLoopback",
                   "the system's cpp-httplib (on Debian, libcpp-httplib-dev)"));
#else
  const auto serve = TsbmServeLoopback;
#endif
  const std::string root = "/" + RandomToken() + "/";
  const auto router = std::make_shared<Router>(std::move(board), root);
  const int bound =
      serve(port, [router](const HttpRequest& asked) { return router->Answer(asked); });
  if (bound < 0) {
    Failure failure = SystemFailure(fmt::format("listen on port {}", port).c_str(), "", -bound);
    // Windows' C library has no words for this error.
    if (bound == -EADDRINUSE) failure.message = fmt::format("port {} is already in use", port);
    if (port != 0) failure.message += "; give another --port, or none";
    throw Failure(std::move(failure));
  }
  return fmt::format("http://127.0.0.1:{}{}", bound, root);
}

}  // namespace tsbm::cli
