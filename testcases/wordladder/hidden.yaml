- group: parse, harder input
  points: 2
  hint: Any run of spaces, tabs and line ends separates words, and /quit may be in any letter case.
  tests:
    - {call: parse, args: {keyboard: "\n\n\tgrass\n \t\ngreen"}, check: parsed}
    - {call: parse, args: {keyboard: "flour\tbread\nwheat toast\n/quit\n"}, check: parsed}
    - {call: parse, args: {keyboard: "quite quits\n"}, check: parsed}
    - {call: parse, args: {keyboard: "/QUIT\n"}, check: parsed}
    - {call: parse, args: {keyboard: "\n  /quit \n"}, check: parsed}

- group: BFS, far pairs
  points: 6
  hint: Some words are thirty steps apart. The search must not give up.
  tests:
    - {call: getWordLadderBFS, generate: {using: far_pair, count: 3, seed: 101, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderBFS, generate: {using: pair_through, count: 5, seed: 102, valid: are_words}, check: valid_ladder}

- group: DFS, far pairs
  points: 9
  hint: Some words are thirty steps apart, and the way may first lead away from the end. The search must not give up.
  tests:
    - {call: getWordLadderDFS, generate: {using: far_pair, count: 3, seed: 103, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderDFS, generate: {using: pair_through, count: 5, seed: 104, valid: are_words}, check: valid_ladder}

- group: No ladder, more pairs
  points: 6
  hint: The search may have to visit thousands of words, each once, before it knows that there is no ladder.
  tests:
    - {call: getWordLadderBFS, generate: {using: unconnected_pair, count: 3, seed: 105, valid: are_words}, check: no_ladder}
    - {call: getWordLadderDFS, generate: {using: unconnected_pair, count: 3, seed: 106, valid: are_words}, check: no_ladder}

- group: Searches after a failed one
  points: 4
  limits: {time: 90s}
  hint: A search must not depend on an earlier one. Start each with a new set of visited words.
  tests:
    - name: BFS first
      generate: {using: pair_and_island, count: 1, seed: 107, valid: are_words}
      steps:
        - {call: getWordLadderBFS, args: {end: !ref island}, check: no_ladder}
        - {call: getWordLadderBFS, check: valid_ladder}
        - {call: getWordLadderDFS, check: valid_ladder}
    - name: DFS first
      generate: {using: pair_and_island, count: 1, seed: 108, valid: are_words}
      steps:
        - {call: getWordLadderDFS, args: {end: !ref island}, check: no_ladder}
        - {call: getWordLadderDFS, check: valid_ladder}
        - {call: getWordLadderBFS, check: valid_ladder}

- group: The program, several commands
  points: 5
  limits: {time: 180s}
  hint: The program answers every pair, in any letter case, until /quit.
  tests:
    - {name: Three pairs, generate: {using: session, count: 1, seed: 109, with: {pairs: [near, none, near]}}, check: answered}
    - name: Capitals
      limits: {time: 60s}
      generate: {using: session, count: 1, seed: 110, with: {pairs: [near], capitals: true, after_quit: true}}
      check: answered
