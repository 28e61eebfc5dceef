"""The formats of lessons, names and a network's files. It uses no git, disk or clock."""
