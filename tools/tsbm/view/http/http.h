// All that the viewer asks of cpp-httplib. It may be in a module, which only `tsbm view` loads.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace tsbm::cli {

struct HttpRequest {
  std::string method;
  std::string host;
  int port = 0;  ///< The one that the server listens on.
  std::string path;
  std::multimap<std::string, std::string> query;
};

struct HttpReply {
  int status = 200;
  std::string type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers{};
};

/// Several threads call it at once. It must not throw.
using HttpHandler = std::function<HttpReply(const HttpRequest&)>;

/// Serves 127.0.0.1 until the process ends. Returns the port, which is any free one if 0 is asked
/// for, or else minus the error number.
extern "C" int TsbmServeLoopback(int port, const HttpHandler& handler);

}  // namespace tsbm::cli
