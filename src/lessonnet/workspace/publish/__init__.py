"""Publishing a workspace's own lessons and records to a network.

A sync compares three accounts of each lesson: its file now (`survey`), its file when this machine
last agreed with the network (`baseline`), and what the network has now (`directory`). From those
`planner` makes a `plan`, asking `precedence` wherever they disagree, and `publishing` pushes it.
"""
