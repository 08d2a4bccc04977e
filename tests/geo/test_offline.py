"""No input makes either command reach a server. Every address here is this test's own."""

import json
import socketserver
import threading
import zipfile

from geo_harness import GeoTest, needs_gdal

GRID = """<VRTDataset rasterXSize="9" rasterYSize="9"><SRS>EPSG:32632</SRS>
<GeoTransform>423000,10,0,5150300,0,-10</GeoTransform><VRTRasterBand dataType="Float32" band="1">
<SimpleSource><SourceFilename>{}</SourceFilename><SourceBand>1</SourceBand></SimpleSource>
</VRTRasterBand></VRTDataset>"""
LAYER = """<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>{}</SrcDataSource>
</OGRVRTLayer></OGRVRTDataSource>"""
SERVICE = """<GDAL_WMS><Service name="TMS"><ServerUrl>{}/${{z}}/${{x}}/${{y}}.tif</ServerUrl>
</Service><DataWindow><UpperLeftX>423000</UpperLeftX><UpperLeftY>5150300</UpperLeftY>
<LowerRightX>423090</LowerRightX><LowerRightY>5150210</LowerRightY><TileLevel>0</TileLevel>
</DataWindow><Projection>EPSG:32632</Projection><BandsCount>1</BandsCount></GDAL_WMS>"""
LINK = """<kml xmlns="http://www.opengis.net/kml/2.2"><Document><NetworkLink><Link>
<href>{}/a.kml</href></Link></NetworkLink></Document></kml>"""
GML = """<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs" xmlns:a="urn:a"
xmlns:gml="http://www.opengis.net/gml" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
xsi:schemaLocation="urn:a {}/?SERVICE=WFS&amp;VERSION=1.0.0&amp;REQUEST=DescribeFeatureType&amp;\
TYPENAME=a:way"><gml:featureMember><a:way><a:line><gml:LineString srsName="EPSG:32632">
<gml:coordinates>423010,5150290 423080,5150220</gml:coordinates></gml:LineString></a:line></a:way>
</gml:featureMember></wfs:FeatureCollection>"""


@needs_gdal
class Offline(GeoTest):
    def setUp(self):
        super().setUp()
        self.visits = []
        server = socketserver.TCPServer(("127.0.0.1", 0), lambda *call: self.visits.append(call))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.port = server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {"no_proxy": "*", "PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": self.url,
                    "GDAL_VRT_ENABLE_PYTHON": "YES", "GML_DOWNLOAD_WFS_SCHEMA": "YES",
                    "PROJ_USER_WRITABLE_DIRECTORY": str(self.dir)}
        self.tile("local.tif", 423000, 5150300, 10, 9, crs="EPSG:32632")

    def stays_offline(self, *words, status=3):
        rest = {"ground": "--cell 10m -o out.tif", "shapes": "--on local.tif -o out.strokes"}
        said = self.tsbm(*words, *rest[words[0]].split(), status=status, env=self.env).err
        self.assertEqual(self.visits, [], words)
        return said

    def test_grids(self):
        self.write("local.vrt", GRID.format("local.tif"))
        self.stays_offline("ground", "local.vrt", status=0)
        for source in f"/vsicurl/{self.url}/a.tif", f"{self.url}/a.tif":
            self.write("a.vrt", GRID.format(source))
            self.assertIn(f"names {self.url}/a.tif, and only local",
                          self.stays_offline("ground", "a.vrt"))
        # netCDF has a client of its own, which only the kernel can stop.
        for source in (f'NETCDF:"{self.url}/a.nc":z',
                       f"/vsizip//vsicurl_streaming/{self.url}/a.zip/a.tif"):
            self.write("b.vrt", GRID.format(source))
            self.stays_offline("ground", "b.vrt")
        with zipfile.ZipFile(self.dir / "a.zip", "w") as archive:
            archive.write(self.dir / "a.vrt", "a.vrt")
        self.write("service.xml", SERVICE.format(self.url))
        for name in "a.zip", "service.xml", f"{self.url}/a.tif":
            self.stays_offline("ground", name)
        self.stays_offline("ground", "local.tif", "--crs", f"{self.url}/crs", status=2)
        # From NAD27, PROJ would rather use a grid that it lacks.
        self.tile("old.tif", 500000, 4400000, 10, 9, crs="EPSG:26714")
        self.stays_offline("ground", "old.tif", "--crs", "EPSG:32614", status=0)

        # Left to itself, GDAL does come to the server.
        self.call("gdalinfo", f"/vsicurl/{self.url}/a.tif", status=1, env=self.env)
        self.assertTrue(self.visits)

    def test_maps(self):
        self.write("a.vrt", LAYER.format(f"{self.url}/a.geojson"))
        self.write("b.vrt", LAYER.format(f"PG:host=127.0.0.1 port={self.port} dbname=a"))
        self.write("a.kml", LINK.format(self.url))
        self.write("a.geojson", json.dumps({
            "type": "FeatureCollection",
            "crs": {"type": "link", "properties": {"href": f"{self.url}/crs", "type": "proj4"}},
            "features": [{"type": "Feature", "geometry": {
                "type": "LineString", "coordinates": [[7.9966, 46.5024], [7.997, 46.502]]}}]}))
        for name in "a.vrt", "b.vrt", "a.kml", "a.geojson":
            self.stays_offline("shapes", name)
        self.write("a.gml", GML.format(self.url))
        self.stays_offline("shapes", "a.gml", status=0)
