"""What every request passes through: logging, access control, overload and errors."""
