"""Starting the person's agent from the window, and showing its progress."""
