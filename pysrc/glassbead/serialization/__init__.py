"""The archive format, checkpoints, and the registry of stored kinds."""
