"""Runs this copy of the package under any Python: `python -I path/to/__main__.py COMMAND`.

A job's environment supplies third-party packages only, so the job runs the code that the warrant
covers. Adding the parent folder to `sys.path` would bring its neighbours along.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("seqwarrant", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["seqwarrant"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)

    from seqwarrant.cli.main import main

    main()
