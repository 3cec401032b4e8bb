"""What git adds to reviewing: commits, branches, worktrees, and teammates' receipts."""
