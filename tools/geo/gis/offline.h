// Many formats can name a URL or a database, and GDAL would fetch it. Two guards prevent that.
#pragma once

#include <string>

namespace tsbm::geo {

/// On Linux, has the kernel refuse every socket to this process, whichever library asks.
void ForbidSockets();
/// Removes GDAL's own ways to the network, so that a file which names one fails at once and
/// plainly. Call it after registering the drivers.
void RefuseRemoteSources();
/// The first address that was refused, or "".
const std::string& RemoteSource();

}  // namespace tsbm::geo
