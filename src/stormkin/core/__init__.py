"""What both jobs share, one job a module."""
