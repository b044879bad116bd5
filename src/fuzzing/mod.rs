//! The bodies of the fuzz targets, and their oracles. Not a stable interface.
