format: 1
title: Guess the number
entry: {python: guess.py, java: Guess}
limits: {time: 3s}
