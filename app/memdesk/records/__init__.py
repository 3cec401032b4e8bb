"""Memdesk's own files, and the one writer that changes a store together with them."""
