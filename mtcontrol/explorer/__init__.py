"""The loop with sliders, in a browser or a notebook. A notebook needs the extra ``explore``."""

from mtcontrol.explorer.explorer import Explorer, explore

__all__ = ["Explorer", "explore"]
