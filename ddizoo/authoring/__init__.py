"""For plugin authors: a scaffold, and the contract tests that every plugin must pass."""

from ddizoo.authoring.contract import check, checks

__all__ = ["check", "checks"]
