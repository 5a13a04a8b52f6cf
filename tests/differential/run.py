#!/usr/bin/env python3
"""Compares b2cu with Triton on every launch that a Python script makes. docs/testing.md describes the options."""

from b2cu_differential.command_line import main

if __name__ == "__main__":
    raise SystemExit(main())
