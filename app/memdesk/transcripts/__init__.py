"""Where memory came from and how it is used, for a project whose transcripts may be read."""
