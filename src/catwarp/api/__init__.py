"""The public functions that have a page. Each joins a computation to its page, which is imported on first use."""
