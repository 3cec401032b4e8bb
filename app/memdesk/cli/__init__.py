"""The command line. Each command imports only what it needs, and only the window needs Qt."""
