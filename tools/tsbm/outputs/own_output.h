// A command replaces only what it wrote before, so that `-o *.png` costs no one their first
// picture.
#pragma once

#include <string>
#include <string_view>

#include "common/cli/command.h"
#include "common/io/files.h"

namespace tsbm::cli {

// `maker` tells one kind of output from another, such as "show" or "sculpt --preview".

/// Throws if `path` holds anything but that maker's work. Ask before the work, unless --force.
void RequireOwn(const std::string& path, std::string_view maker, const Operands& operands);
/// WriteFile, with the maker's mark.
void WriteOwn(const std::string& path, std::string_view maker, ByteSpan all);
/// Marks a file that was written some other way.
void MarkOwn(const std::string& path, std::string_view maker);

}  // namespace tsbm::cli
