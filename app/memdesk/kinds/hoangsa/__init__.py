"""A hoangsa-memory root: facts, lessons and preferences, with their pending files."""
