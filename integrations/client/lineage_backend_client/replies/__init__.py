"""The replies of the routes. The server fills these same classes."""
