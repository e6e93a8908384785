format: 1
title: All that a suite may do
entry: {python: shapes.py}
provided: support
