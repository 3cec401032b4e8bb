"""Reads a store into findings and an Inbox, and turns a curator's decisions into plans."""
