"""What an agent is told while it works, about memory that the project has left behind."""
