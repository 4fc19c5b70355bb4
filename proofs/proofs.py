"""Lets ``python proofs/NAME.py`` import from its own package.

That command searches this folder and not its parent, so ``import proofs`` finds this file. A module
with a ``__path__`` is a package: the one line below makes it stand for the folder.
"""

from pathlib import Path

__path__ = [str(Path(__file__).parent)]
