"""The endings of the files that can be read. Offering them needs no heavy library."""

ENDINGS = (
    *("csv", "tsv", "txt", "gz", "zip", "parquet", "xlsx", "xlsm", "xls", "ods"),
    *("geojson", "json", "gpkg", "kml", "kmz"),
)
