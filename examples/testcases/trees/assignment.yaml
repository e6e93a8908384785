format: 1
title: Trees
entry: {python: trees.py}
provided: support
limits: {time: 2s}
