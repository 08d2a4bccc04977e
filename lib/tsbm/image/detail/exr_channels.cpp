#include "tsbm/image/detail/exr_channels.h"

#include <algorithm>
#include <map>

#include "tsbm/base/text.h"
#include "tsbm/image/detail/reader.h"

namespace tsbm::detail {
namespace {

// From a channel's role, such as "r", to its full name, such as "diffuse.R".
using Layer = std::map<std::string, std::string>;

std::map<std::string, Layer> SortIntoLayers(const Imf::ChannelList& channels) {
  std::map<std::string, Layer> layers;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string name = channel.name();
    const std::size_t dot = name.rfind('.');
    const bool layered = dot != std::string::npos;
    std::string role = Lower(layered ? name.substr(dot + 1) : name);
    if (role == "red" || role == "green" || role == "blue" || role == "alpha") role.resize(1);
    layers[layered ? name.substr(0, dot) : ""].emplace(role, name);
  }
  return layers;
}

bool HasColour(const Layer& layer) {
  // A Y beside an X is part of a vector.
  return layer.contains("r") || layer.contains("g") || layer.contains("b") ||
         (layer.contains("y") && !layer.contains("x"));
}

std::optional<ExrChannels> FromLayer(const std::string& layer_name, Layer layer) {
  const auto alpha = layer.extract("a");
  const auto colours = layer.count("r") + layer.count("g") + layer.count("b");
  ExrChannels chosen;
  if (colours >= 2) {
    for (const std::string role : {"r", "g", "b"}) {
      chosen.names.push_back(layer.contains(role) ? layer[role] : "absent " + role);
    }
  } else if (HasColour(layer)) {
    for (const std::string role : {"y", "r", "g", "b"}) {
      if (chosen.names.empty() && layer.contains(role)) chosen.names = {layer[role]};
    }
    if (layer.contains("ry") && layer.contains("by")) chosen.chroma_layer = layer_name;
  } else if (layer.size() == 1) {
    chosen.names = {layer.begin()->second};
  } else if (!layer.empty()) {
    return std::nullopt;
  }
  // Alpha on its own is read as gray, like any single channel.
  if (alpha) chosen.names.push_back(alpha.mapped());
  return chosen;
}

// What renderers and compositors call the finished picture.
bool IsMainLayer(const std::string& layer_name) {
  const std::string name = Lower(layer_name.substr(layer_name.rfind('.') + 1));
  return name.empty() || name == "combined" || name == "rgba" || name == "rgb" || name == "beauty";
}

}  // namespace

std::optional<ExrChannels> ChooseExrChannels(const Imf::ChannelList& channels) {
  std::map<std::string, Layer> layers = SortIntoLayers(channels);
  for (const auto& [name, layer] : layers) {
    if (IsMainLayer(name) && HasColour(layer)) return FromLayer(name, layer);
  }
  const auto lacks_colour = [](const auto& entry) { return !HasColour(entry.second); };
  if (!std::ranges::all_of(layers, lacks_colour)) std::erase_if(layers, lacks_colour);
  if (layers.size() != 1) return std::nullopt;
  return FromLayer(layers.begin()->first, layers.begin()->second);
}

std::string ListExrChannels(const Imf::ChannelList& channels) {
  std::string list;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    list.append(list.empty() ? "" : ", ").append(channel.name());
  }
  return Printable(list);
}

}  // namespace tsbm::detail
