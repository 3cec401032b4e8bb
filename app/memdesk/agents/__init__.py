"""What agents talk to. They may read and propose, and never decide."""
