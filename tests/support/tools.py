import shutil
import sys
from pathlib import Path

import pytest


def program(name):
    found = shutil.which(name, path=Path(sys.prefix, name, "bin")) or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed")
