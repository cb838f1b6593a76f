"""The HTTP routes. They translate requests and replies, and hold no logic of their own."""
