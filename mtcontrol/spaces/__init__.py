"""Example spaces: the constraints on the control input."""

from mtcontrol.spaces.ball import Ball
from mtcontrol.spaces.box import Box
from mtcontrol.spaces.latent import LatentSpace
from mtcontrol.spaces.pool import PairedPool, Pool, RescalablePool
from mtcontrol.spaces.space import Space

__all__ = ["Ball", "Box", "LatentSpace", "PairedPool", "Pool", "RescalablePool", "Space"]
