// Answers the page. tsbm-view(1) says whom it answers, and page/link.js is the other end.
#pragma once

#include <memory>
#include <string>

#include "view/board.h"

namespace tsbm::cli {

/// Serves the board on other threads until the process ends, and returns the page's address.
/// Port 0 is any free one. Throws Failure.
std::string StartServer(std::shared_ptr<Board> board, int port);

}  // namespace tsbm::cli
