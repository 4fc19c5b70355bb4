"""Teaching a model that is trained elsewhere, from its predictions alone."""

from mtcontrol.external.batching import batches

__all__ = ["batches"]
