"""Where things are. THIMBLE_BUILD moves the build folder, and THIMBLE_CACHE the cache."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("THIMBLE_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("THIMBLE_CACHE", ROOT / "build/cache")).resolve()
THIMBLE = BUILD / "thimble"
