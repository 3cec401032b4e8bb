"""Pure text handling shared by the kinds of store. Every pattern takes linear time."""
