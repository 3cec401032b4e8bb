"""The version of Memdesk. The build reads it from here too."""

__version__ = "1.2.0"
