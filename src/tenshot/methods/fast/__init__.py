"""The `fast` recipe: regions, crops, its further loss terms and its step."""
