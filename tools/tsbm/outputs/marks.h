// The marks by which a file shows that we wrote it, when no ledger lists it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/output/output_set.h"

namespace tsbm::cli {

/// Adds a text chunk that names the maker to the bytes of a PNG, or of its start.
void MarkPng(std::vector<std::uint8_t>& png, std::string_view maker);
/// Whether the file has this maker's mark, and has not been changed since it got it.
bool HasMark(const std::string& path, std::string_view maker);
/// An author that may also replace the files which have its mark.
Author MarkedAuthor(std::string_view maker, bool force);

}  // namespace tsbm::cli
