"""Sessions in a browser: what the client is told, what it sends back, and its two hosts."""
