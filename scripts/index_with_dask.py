"""Runs the Dask driver from a checkout. It is `python -m skilldb.dask`, and needs only the binary, not the wheel."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

# The file is loaded alone, because importing its package would need the native module.
spec = spec_from_file_location("skilldb_dask", Path(__file__).resolve().parent.parent / "python/skilldb/dask.py")
assert spec and spec.loader
driver = module_from_spec(spec)
spec.loader.exec_module(driver)
index_in_shards, main = driver.index_in_shards, driver.main

if __name__ == "__main__":
    sys.exit(main())
