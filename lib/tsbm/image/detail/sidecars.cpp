// The text files that GIS programs keep beside a grid: GDAL's .aux.xml, world files and .prj.

#include <algorithm>
#include <initializer_list>
#include <string>

#include "tsbm/base/text.h"
#include "tsbm/base/units.h"
#include "tsbm/image/detail/grid.h"

namespace tsbm::detail {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;
constexpr std::string_view kGaps = " \t\r\n,";

// Empty at the end.
std::string_view TakeSidecarWord(std::string_view& text, std::string_view ends = kGaps) {
  text.remove_prefix(std::min(text.find_first_not_of(kGaps), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(word.size());
  return word;
}

std::optional<double> TakeSidecarNumber(std::string_view& text) {
  const Result<double> number = ParseReal(TakeSidecarWord(text, " \t\r\n,])"));
  return number ? std::optional(*number) : std::nullopt;
}

// The text of the first such element whose attributes hold `attribute`, or nothing.
std::string_view ElementText(std::string_view xml, const std::string& name,
                             std::string_view attribute = "") {
  for (std::size_t at = 0; (at = xml.find('<' + name)) != kAbsent;) {
    xml.remove_prefix(at + 1 + name.size());
    const std::size_t close = xml.find('>');
    if (close == kAbsent) break;
    std::string tag(xml.substr(0, close));
    xml.remove_prefix(close + 1);
    if (!tag.empty() && (tag[0] > ' ' || tag.back() == '/')) continue;
    std::erase_if(tag, [](char c) { return c <= ' '; });
    std::ranges::replace(tag, '\'', '"');
    if (tag.find(attribute) == kAbsent) continue;
    xml = xml.substr(0, xml.find("</" + name));
    xml.remove_prefix(std::min(xml.find_first_not_of(kGaps), xml.size()));
    return xml.substr(0, xml.find_last_not_of(kGaps) + 1);
  }
  return {};
}

std::string WithoutXmlComments(std::string_view xml) {
  std::string kept;
  for (std::size_t at = 0; (at = xml.find("<!--")) != kAbsent;) {
    kept += xml.substr(0, at);
    xml.remove_prefix(std::min(xml.find("-->", at), xml.size()));
  }
  return kept.append(xml);
}

// Metres in the last unit that some well-known text names, as in unit["foot",0.3048], or 0.
double LastWktUnit(std::string_view wkt) {
  const std::size_t at = wkt.rfind("unit[");
  if (at == kAbsent) return 0;
  wkt.remove_prefix(std::min(wkt.find(',', at), wkt.size()));
  return std::max(TakeSidecarNumber(wkt).value_or(0), 0.0);
}

std::size_t FirstOfWords(std::string_view text, std::initializer_list<std::string_view> words) {
  std::size_t at = kAbsent;
  for (const std::string_view word : words) at = std::min(at, text.find(word));
  return at;
}

// Keys that cite the system which `wkt` starts with. Empty if that is cut short or too long.
GeoKeyTags CiteWkt(std::string_view wkt) {
  std::string text(kWktCitation);
  int depth = 0;
  for (wkt = wkt.substr(0, 30000); !wkt.empty(); wkt.remove_prefix(1)) {
    if (wkt.starts_with("&quot;")) {
      text += '"';
      wkt.remove_prefix(5);
    } else if (wkt[0] > ' ' || (text.back() != ' ' && text.back() != ',')) {
      text += wkt[0] > ' ' && wkt[0] != '|' ? wkt[0] : ' ';
    }
    depth += (wkt[0] == '[') - (wkt[0] == ']');
    if (wkt[0] != ']' || depth != 0) continue;
    text += '|';
    const auto length = static_cast<std::uint16_t>(text.size());
    // A model of the user's own, whose pixels are areas, and its citation.
    return {
        {{1, 1, 0, 3}, {1024, 0, 1, 32767}, {1025, 0, 1, 1}, {3073, 34737, length, 0}}, {}, text};
  }
  return {};
}

// `text` is in lower case.
std::optional<GridSystem> ParseGridUnits(std::string_view text) {
  const auto first = [&](std::initializer_list<std::string_view> words) {
    return FirstOfWords(text, words);
  };
  GridSystem system;
  if (const std::size_t at = first({"vert_cs[", "vertcs[", "vertcrs["}); at != kAbsent) {
    system.height_metres = LastWktUnit(text.substr(at));
    text = text.substr(0, at);
  }
  if (first({"projcs[", "projcrs[", "local_cs[", "engcrs["}) != kAbsent) {
    if (const double metres = LastWktUnit(text); metres != 0) system.metres = metres;
    system.web_mercator = first({"pseudo-mercator", "mercator_auxiliary_sphere"}) != kAbsent;
    return system;
  }
  if (first({"geogcs[", "geogcrs[", "geodcrs["}) != kAbsent) {
    system.unit = GridCell::Unit::kDegrees;
    return system;
  }
  if (TakeSidecarWord(text) != "projection") return std::nullopt;
  if (TakeSidecarWord(text) == "geographic") system.unit = GridCell::Unit::kDegrees;
  for (std::string_view key; !(key = TakeSidecarWord(text)).empty();) {
    if (key != "units" && key != "zunits") continue;
    const std::string_view name = TakeSidecarWord(text);
    const double metres = name == "feet" ? kSurveyFoot : MetresInUnit(name);
    if (metres != 0) (key == "units" ? system.metres : system.height_metres) = metres;
  }
  return system;
}

std::optional<std::array<double, 6>> ParseSixNumbers(std::string_view text) {
  std::array<double, 6> numbers{};
  for (double& number : numbers) {
    const std::optional<double> parsed = TakeSidecarNumber(text);
    if (!parsed) return std::nullopt;
    number = *parsed;
  }
  return numbers;
}

// A world file has its numbers in another order, places the first sample's centre, and may have
// decimal commas.
std::optional<std::array<double, 6>> ParseWorldFile(std::string text) {
  std::ranges::replace(text, ',', '.');
  const auto numbers = ParseSixNumbers(text);
  if (!numbers) return std::nullopt;
  const auto [x_across, y_across, x_down, y_down, x, y] = *numbers;
  return std::array{x - (x_across + x_down) / 2, x_across, x_down,
                    y - (y_across + y_down) / 2, y_across, y_down};
}

void AddAuxXml(std::string_view as_written, GridFacts& facts) {
  const std::string lower = Lower(as_written);
  const std::string_view xml = lower;
  if (xml.find("<pamdataset") != kAbsent && xml.find("</pamdataset") == kAbsent &&
      xml.find("<pamrasterband") != kAbsent) {
    throw Error{ErrorCode::kCorruptImage,
                "the .aux.xml file beside it is cut short; restore or remove that"};
  }
  if (const std::string_view srs = ElementText(xml, "srs"); !srs.empty()) {
    const auto system = ParseGridSystem(as_written.substr(srs.data() - xml.data(), srs.size()));
    if (system) facts.system = system;
  }
  if (const auto six = ParseSixNumbers(ElementText(xml, "geotransform"))) {
    facts.transform = six;
    facts.placed = true;
  }
  const std::string_view band = ElementText(xml, "pamrasterband", "band=\"1\"");
  if (const auto no_data = ParseNoData(ElementText(band, "nodatavalue"))) facts.no_data = no_data;
  if (const Result<double> scale = ParseReal(ElementText(band, "scale"))) facts.scale = *scale;
  if (const Result<double> offset = ParseReal(ElementText(band, "offset"))) facts.offset = *offset;
  if (const double metres = MetresInUnit(ElementText(band, "unittype")); metres != 0)
    facts.height_metres = metres;
}

}  // namespace

std::optional<GridSystem> ParseGridSystem(std::string_view text) {
  const std::string lower = Lower(text);
  std::optional<GridSystem> system = ParseGridUnits(lower);
  const std::size_t horizontal =
      FirstOfWords(lower, {"projcs[", "projcrs[", "geogcs[", "geogcrs[", "geodcrs["});
  if (system && horizontal != kAbsent) system->tags = CiteWkt(text.substr(horizontal));
  return system;
}

void AddSidecars(const ReadOptions& options, GridFacts& facts) {
  if (!options.read_beside) return;
  const std::string& name = options.name;
  const auto text_of = [&](const std::string& path) {
    const Result<std::string> text = DecodeText(options.read_beside(path).bytes());
    return text ? *text : std::string();
  };
  if (const std::size_t dot = name.find_last_of("./\\");
      dot != kAbsent && name[dot] == '.' && name.size() - dot > 2) {
    const std::string stem = name.substr(0, dot + 1);
    const std::string extension = Lower(name.substr(dot + 1));
    // Its extension in the letter case of the image's own.
    const auto sibling = [&, capitals = !name.ends_with(extension)](std::string ending) {
      for (char& c : ending) c = capitals && c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
      return text_of(stem + ending);
    };
    for (const std::string& ending : {std::string{extension.front(), extension.back(), 'w'},
                                      extension + 'w', std::string("wld")}) {
      if (!facts.transform) facts.transform = ParseWorldFile(sibling(ending));
    }
    if (facts.transform && !facts.system) facts.system = ParseGridSystem(sibling("prj"));
  }
  AddAuxXml(WithoutXmlComments(text_of(name + ".aux.xml")), facts);
}

}  // namespace tsbm::detail
