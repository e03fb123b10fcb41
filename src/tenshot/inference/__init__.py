"""Running a translator on a picture of any size."""
