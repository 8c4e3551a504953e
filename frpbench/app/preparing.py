"""What the app does while its user is still choosing a member or a file."""

import asyncio
from contextlib import suppress
from functools import cache

from nicegui import background_tasks

from frpbench.app import checking_tasks
from frpbench.app.child import Child, call_once
from frpbench.app.workspace import Workspace
from frpbench.errors import InputError, ModelError


def prepare_spare(workspace: Workspace) -> None:
    """Starts a child for the next problem, unless one is waiting."""

    async def get_ready(child: Child) -> None:
        with suppress(InputError, ModelError):  # the first question meets the same fault, and shows it
            await child.call(checking_tasks.get_ready, tuple(workspace.plugins))

    if workspace.spare is None:
        workspace.spare = Child()
        background_tasks.create(get_ready(workspace.spare))


@cache
def chart_script() -> "asyncio.Task[str]":
    """It is bundled in a child, since that stops every thread of its process for a second. Empty if the child fails."""

    async def bundle() -> str:
        try:
            return str(await call_once(checking_tasks.chart_script))
        except ModelError:
            return ""

    return background_tasks.create(bundle())
