// What the name of an output stands for. Everything throws Failure.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "common/cli/failure.h"

namespace tsbm::cli {

/// Standard output, a device or a pipe: it is written in place, and is in no ledger.
bool IsStream(const std::string& path);
/// The absolute path that writing would reach, through every link, dangling or not.
std::filesystem::path TargetOf(const std::filesystem::path& path);
/// The absolute path of a name, through the links in its folders only.
std::filesystem::path PlaceOf(const std::filesystem::path& path);
/// Whether `path` is `folder` or lies below it, going by their text.
bool IsWithin(const std::filesystem::path& path, const std::filesystem::path& folder);
/// An absolute path for a message: from the current folder, if it lies below that.
std::string Shown(const std::filesystem::path& path);

/// Refuses a name that ends in the extension of a format other than `own`. `what` is the content,
/// such as "a mask".
void RefuseOtherFormat(const std::string& path, std::string_view what,
                       std::initializer_list<std::string_view> own);
/// For two outputs of one run that are the same file.
Failure SharedOutput(const std::string& path);

}  // namespace tsbm::cli
