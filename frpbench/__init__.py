"""Strength models for FRP-concrete members, scored on studies they have never seen.

The public names stand in `__init__.pyi`. Each loads on first use, so that `frpbench --help` and a worker import only
what they need.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
