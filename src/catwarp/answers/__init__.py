"""The few plain sentences that open each page, and that its command prints. Each function returns paragraphs."""
