#pragma once

#include <string>

namespace tsbm::geo {

/// The words of any text, in any script, in lower case and joined by hyphens. It is empty, or a
/// name that a stroke file takes.
std::string ShapeName(std::string text);

}  // namespace tsbm::geo
