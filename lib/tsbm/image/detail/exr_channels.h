#pragma once

#include <ImfChannelList.h>

#include <optional>
#include <string>
#include <vector>

namespace tsbm::detail {

struct ExrChannels {
  /// One for each channel of the pixels. A colour that the file lacks has a name that it lacks.
  std::vector<std::string> names;
  /// Set if the colour is kept as luminance and chroma, of which `names` has only the luminance.
  std::optional<std::string> chroma_layer;
};

/// The channels that make the picture, or nothing if that would be a guess.
std::optional<ExrChannels> ChooseExrChannels(const Imf::ChannelList& channels);

/// For a message.
std::string ListExrChannels(const Imf::ChannelList& channels);

}  // namespace tsbm::detail
