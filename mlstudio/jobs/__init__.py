"""Worker processes that run steps, with progress and cancelling."""
