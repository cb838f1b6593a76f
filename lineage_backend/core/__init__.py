"""What every other package needs: errors, limits, times, retries and roles."""
