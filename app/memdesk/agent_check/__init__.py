"""Has the person's own agent read entries against the project, and checks what it answers."""
