"""Many simulations at once: settings × teachers × seeds, on local cores or a Dask cluster."""

from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.driver import sweep
from mtcontrol.sweeps.outcome import Sweep
from mtcontrol.sweeps.summary import Summary
from mtcontrol.sweeps.table import Table

__all__ = ["Cell", "Summary", "Sweep", "Table", "sweep"]
