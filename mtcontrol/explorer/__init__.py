"""The loop with sliders, in a notebook or a browser. The page needs the extra ``explore``."""

from mtcontrol.explorer.explorer import Explorer, explore

__all__ = ["Explorer", "explore"]
