"""Reads a store and its records, runs the rules and builds the Inbox."""
