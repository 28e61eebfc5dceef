"""Publishing a workspace's own lessons and records to a network.

A sync compares three accounts of each lesson: its file now (`survey`), its file when this machine
last agreed with the network (`baseline`), and what the network has now (`directory`). From those
`planner` makes a `plan`, and `publishing` pushes it. Where the accounts disagree, the planner asks:

- `holds`, whether somebody made the change or git did. `decisions` judges that for each file.
- `precedence`, whether the file or the network is the newer.
- `purges`, whether somebody took the lesson out of the network.
"""
