"""Pretrained encoders, which map an input to an embedding. The build converts their weights."""
