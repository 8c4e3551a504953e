"""Python imports this as it starts, in every process that has this folder on PYTHONPATH."""

import network_guard  # noqa: F401
