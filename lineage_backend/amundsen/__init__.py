"""Amundsen's resources, as databuilder loads them and people edit them. No I/O."""
