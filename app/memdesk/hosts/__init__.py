"""The programs that load instructions and memory. Each is a package; start at `protocol.Host`."""
