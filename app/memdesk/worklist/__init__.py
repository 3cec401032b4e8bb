"""The one Inbox: all that needs a decision in every store, in rows that are ordered by harm."""
