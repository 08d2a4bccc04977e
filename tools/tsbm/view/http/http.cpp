#include "http.h"

#include <httplib.h>

#include <cerrno>
#include <memory>
#include <thread>

namespace tsbm::cli {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kHttpThreads = 16;  // Each open connection holds one, and a browser opens six.

void Send(HttpReply reply, httplib::Response& response) {
  response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.body.empty()) return;
  // A provider's bytes are not compressed, which on the loopback would only cost time.
  const auto body = std::make_shared<const std::string>(std::move(reply.body));
  response.set_content_provider(
      body->size(), reply.type, [body](std::size_t at, std::size_t size, httplib::DataSink& sink) {
        return at < body->size() && sink.write(&(*body)[at], std::min(size, body->size() - at));
      });
}

}  // namespace

int TsbmServeLoopback(int port, const HttpHandler& handler) {
  const auto server = std::make_shared<httplib::Server>();
  server->new_task_queue = [] { return new httplib::ThreadPool(kHttpThreads); };
  server->set_tcp_nodelay(true);
  server->set_keep_alive_max_count(1000);
  // By default a second server could take the same port, and half of the requests.
  server->set_socket_options([](auto socket) {
    const int yes = 1;
#ifdef _WIN32
    setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&yes),
               sizeof yes);
#else
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    fcntl(socket, F_SETFD, FD_CLOEXEC);  // Or a browser that we start would hold the port.
#endif
  });
  if (port == 0) {
    port = server->bind_to_any_port(kLoopback);
  } else if (!server->bind_to_port(kLoopback, port)) {
    port = -1;
  }
#ifdef _WIN32
  if (port < 0) return WSAGetLastError() == WSAEACCES ? -EACCES : -EADDRINUSE;
#else
  if (port < 0) return errno != 0 ? -errno : -EADDRNOTAVAIL;
#endif

  server->set_pre_routing_handler([=](const httplib::Request& asked, httplib::Response& response) {
    Send(handler({asked.method,
                  asked.get_header_value("Host"),
                  port,
                  asked.path,
                  {asked.params.begin(), asked.params.end()}}),
         response);
    return httplib::Server::HandlerResponse::Handled;
  });
  std::thread([server] { server->listen_after_bind(); }).detach();
  return port;
}

}  // namespace tsbm::cli
