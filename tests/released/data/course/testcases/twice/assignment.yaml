format: 1
title: Twice
entry:
  c: {file: main.c, build: gcc -o main main.c, run: ./main}
