"""What is measured of a photo and its lesion's mask."""
