"""Where cargo put the programs and the library of this package."""

import os
from pathlib import Path

BUILT = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parent.parent / "target")) / "debug"
