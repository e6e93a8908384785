format: 1
title: A list of words in C
entry:
  c: {file: wordlist.c, build: gcc -Wall -o test_wordlist wordlist.c test_wordlist.c, run: ./test_wordlist}
provided: support
limits: {time: 2s}
