"""Example spaces: the constraints on the control input."""

from mtcontrol.example_space import Region, Space
from mtcontrol.spaces.ball import Ball
from mtcontrol.spaces.box import Box
from mtcontrol.spaces.latent import LatentSpace
from mtcontrol.spaces.pool import PairedPool, Pool, RescalablePool

__all__ = ["Ball", "Box", "LatentSpace", "PairedPool", "Pool", "Region", "RescalablePool", "Space"]
