"""Arguments and printing. Calls only the public API."""
