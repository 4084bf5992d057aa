"""Refusing at once what would exhaust the machine."""

from mlstudio.core.effort import refusal


def require_memory(job: str, needed: float, instead: str) -> None:
    """`needed` is in bytes. A fifth of what is free is left to everything else."""
    if needed < 1e8:
        return
    import psutil

    if needed > (spare := 0.8 * psutil.virtual_memory().available):
        limit = f"the {spare / 1e9:,.1f} GB that this computer can spare"
        raise refusal(job, limit, instead, memory=needed)
