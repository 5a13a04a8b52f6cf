"""A package for modules.blk to import."""

from .activations import SLOPE, leaky

__all__ = ["SLOPE", "leaky"]
