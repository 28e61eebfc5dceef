"""Publishing a workspace's own lessons and records to a network."""
