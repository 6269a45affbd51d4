"""The channels that alerts leave by. Each `send` blocks, and raises NotDelivered."""
