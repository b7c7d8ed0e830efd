"""What each release stored, in a folder named for it. A released folder never changes."""
