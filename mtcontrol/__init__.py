"""Machine teaching as feedback control."""
