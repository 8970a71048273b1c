"""Proof, on your own site, that a job makes one post."""

from pressonce.canary.live import run_live_canary
from pressonce.canary.private import run_canary
from pressonce.canary.results import Check, Report

__all__ = ["Check", "Report", "run_canary", "run_live_canary"]
