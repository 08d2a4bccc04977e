// Zips with sound checksums around any content, by way of zlib.
#pragma once

#include <string>

#include "image/png_builder.h"

namespace tsbm::test {

struct Member {
  std::string name;
  Blob bytes;
  std::int64_t claimed = -1;  ///< A size to give in place of the true one.
};

inline Blob Zip(const std::vector<Member>& members) {
  FileBuilder file;
  FileBuilder directory;
  for (const auto& [name, bytes, claimed] : members) {
    const Blob wrapped = Deflated(bytes);
    const std::span packed(wrapped.begin() + 2, wrapped.end() - 4);
    const Blob fields =
        FileBuilder()
            .Little(2, {20, 0, 8, 0, 33})
            .Little(4, {static_cast<std::int64_t>(crc32_z(0, bytes.data(), bytes.size())),
                        std::ssize(packed), claimed < 0 ? std::ssize(bytes) : claimed})
            .Little(2, {std::ssize(name), 0});
    directory.Text("PK\1\2")
        .Little(2, {20})
        .Add(fields)
        .Zeros(10)
        .Little(4, {std::ssize(Blob(file))})
        .Text(name);
    file.Text("PK\3\4").Add(fields).Text(name).Add(packed);
  }
  const Blob body = file;
  const Blob index = directory;
  return file.Add(index)
      .Text("PK\5\6")
      .Little(2, {0, 0, std::ssize(members), std::ssize(members)})
      .Little(4, {std::ssize(index), std::ssize(body)})
      .Zeros(2);
}

}  // namespace tsbm::test
