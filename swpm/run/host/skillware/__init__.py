"""What Skillware bundles import, so that they run under swpm unchanged."""
