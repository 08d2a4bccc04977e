#include "geo/gis/offline.h"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_vsi.h>
#include <cpl_vsi_virtual.h>

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <set>

#include "geo/gis/session.h"

namespace tsbm::geo {
namespace {

bool sockets_forbidden = false;
std::string remote_source;

void RememberRemote(const char* address) {
  if (remote_source.empty()) remote_source = address;
  errno = EACCES;
}

// Such as /vsicurl/ and /vsis3/. Any that a later GDAL adds is taken to be remote.
void ReplaceRemoteFileSystems() {
  static std::set<std::string> prefixes{"/vsicurl?"};  // GDAL keeps pointers to these.
  for (const std::string& prefix : TakeList(VSIGetFileSystemsPrefixes())) prefixes.insert(prefix);
  for (const char* local : {"/vsimem/", "/vsizip/", "/vsigzip/", "/vsitar/", "/vsi7z/", "/vsirar/",
                            "/vsisubfile/", "/vsisparse/"}) {
    prefixes.erase(local);
  }
  const Owned<VSIFilesystemPluginCallbacksStruct*, VSIFreeFilesystemPluginCallbacksStruct> calls(
      VSIAllocFilesystemPluginCallbacksStruct());
  calls->open = [](void*, const char* name, const char*) -> void* {
    RememberRemote(name);
    return nullptr;
  };
  calls->stat = [](void*, const char* name, VSIStatBufL*, int) {
    RememberRemote(name);
    return -1;
  };
  for (const std::string& prefix : prefixes) {
    // GDAL 3.6 would lose the one that is replaced, which a leak checker reports.
    calls->pUserData = VSIFileManager::GetHandler(prefix.c_str());
    VSIInstallPluginHandler(prefix.c_str(), calls.get());
  }
}

CPLHTTPResult* RefuseFetch(const char* url, CSLConstList options, GDALProgressFunc, void*,
                           CPLHTTPFetchWriteFunc, void*, void*) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  if (CSLFetchNameValue(options, "CLOSE_PERSISTENT") != nullptr) return result;
  RememberRemote(url);
  result->nStatus = 1;
  result->pszErrBuf = CPLStrdup("only local files are read");
  return result;
}

void RemoveDriver(const char* name) {
  if (GDALDriverH driver = GDALGetDriverByName(name)) {
    GDALDeregisterDriver(driver);
    GDALDestroyDriver(driver);
  }
}

}  // namespace

void ForbidSockets() {
#ifdef __linux__
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 2, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_connect, 1, 0),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES)};
  const sock_fprog filter{std::size(rules), rules};
  sockets_forbidden = prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
                      prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &filter) == 0;
#endif
}

void RefuseRemoteSources() {
  ReplaceRemoteFileSystems();
  CPLHTTPSetFetchCallback(RefuseFetch, nullptr);
  OSRSetPROJEnableNetwork(0);
  CPLSetConfigOption("GDAL_VRT_ENABLE_PYTHON", "NO");
  // A GML file is read without its schema.
  CPLSetConfigOption("GML_DOWNLOAD_WFS_SCHEMA", "NO");
  CPLSetConfigOption("GML_DOWNLOAD_SCHEMA", "NO");
  // These bring their own clients, or start other programs.
  for (const char* name : {"WMS", "WMTS", "PostgreSQL", "PostGISRaster", "MySQL", "ODBC",
                           "MSSQLSpatial", "PGeo", "OGR_OGDI", "OCI", "GeoRaster", "HANA",
                           "MongoDBv3", "ADBC", "TileDB", "JPIPKAK", "ECW", "GPSBabel", "GDALG"}) {
    RemoveDriver(name);
  }
  // So does netCDF, but it is a format of real elevation files.
  if (!sockets_forbidden) RemoveDriver("netCDF");
}

const std::string& RemoteSource() { return remote_source; }

}  // namespace tsbm::geo
