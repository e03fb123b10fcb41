"""The web page. It calls only the public API."""
