"""Hot loops in plain Python, which tools/compile_kernels.py compiles for the host and for WebAssembly."""
