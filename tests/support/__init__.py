"""Worlds, sample files and judges that several tests share."""
