"""The papers that catwarp reproduces, each with its own pages."""
