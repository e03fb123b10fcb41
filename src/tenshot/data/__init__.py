"""Examples, labels, task folders and procedural tasks, and pictures as tensors."""
