"""The Inbox view: its list, the open item, and the order of its rows."""
