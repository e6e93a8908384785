- group: Pruning
  points: 2
  hint: The tree that `prune` is given must stay as it is.
  doctests: secret/copies.txt
