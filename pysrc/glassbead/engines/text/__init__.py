"""N-gram text generation over a suffix array."""
