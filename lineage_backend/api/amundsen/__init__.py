"""The routes of Amundsen's metadata and search services."""
