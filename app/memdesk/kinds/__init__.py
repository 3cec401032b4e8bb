"""One package for each kind of store, behind the `Kind` protocol. None of them does I/O."""
