"""The page: routes, forms, drawing and storage. It knows no lab.

Each layer imports only the later ones: app, pages, components, workspace, session, then the rest.

This package runs on MicroPython, which has no typing module, no ordered dictionaries and a small standard
library. It ignores annotations, so types are imported under `TYPE_CHECKING = False`. JavaScript's
`undefined` is truthy in it, and an integer from JavaScript is truncated to 32 bits.
"""
