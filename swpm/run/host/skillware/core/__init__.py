"""The modules of `skillware.core` that bundles use."""
