"""Many simulations at once: settings × teachers × seeds, on local cores or a Dask cluster."""

from mtcontrol.sweeps.driver import sweep
from mtcontrol.sweeps.outcome import Cell, Sweep

__all__ = ["Cell", "Sweep", "sweep"]
