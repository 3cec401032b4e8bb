"""The dialog in which a curator goes through a fit."""
