"""Takes events from other systems, and passes events on to them."""
