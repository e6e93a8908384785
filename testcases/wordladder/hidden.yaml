- group: parse, harder input
  points: 2
  hint:
    wrong: &spaces Any run of spaces, tabs and line ends separates words.
    crashed: *spaces
  tests:
    - {call: parse, args: {keyboard: "\n\n\tgrass\n \t\ngreen"}, check: parsed}
    - {call: parse, args: {keyboard: "flour\tbread\nwheat toast\n/quit\n"}, check: parsed}
    - {call: parse, args: {keyboard: "quite quits\n"}, check: parsed, hint: {wrong: Only /quit itself ends the input.}}
    - call: parse
      args: {keyboard: "/QUIT\n"}
      check: parsed
      hint: &quit
        wrong: &empty For /quit, in any letter case and after any white space, parse returns an empty list.
        crashed: *empty
    - {call: parse, args: {keyboard: "\n  /quit \n"}, check: parsed, hint: *quit}

- group: BFS, far pairs
  points: 6
  hint:
    wrong: Some words are thirty steps apart. The search must not give up.
    time_limit: &once The search may have to visit thousands of words. It must visit each only once.
    memory_limit: *once
  tests:
    - {call: getWordLadderBFS, generate: {using: far_pair, count: 3, seed: 101, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderBFS, generate: {using: pair_through, count: 5, seed: 102, valid: are_words}, check: valid_ladder}

- group: DFS, far pairs
  points: 9
  hint:
    wrong: Some words are thirty steps apart, and the way may first lead away from the end. The search must not give up.
    time_limit: *once
    memory_limit: *once
  tests:
    - {call: getWordLadderDFS, generate: {using: far_pair, count: 3, seed: 103, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderDFS, generate: {using: pair_through, count: 5, seed: 104, valid: are_words}, check: valid_ladder}

- group: No ladder, more pairs
  points: 6
  hint: &no_ladder
    wrong: Where there is no ladder, return [start, end].
    time_limit: *once
    memory_limit: *once
  tests:
    - {call: getWordLadderBFS, generate: {using: unconnected_pair, count: 3, seed: 105, valid: are_words}, check: no_ladder}
    - {call: getWordLadderDFS, generate: {using: unconnected_pair, count: 3, seed: 106, valid: are_words}, check: no_ladder}

- group: Searches after a failed one
  points: 4
  limits: {time: 90s}
  tests:
    - name: BFS first
      generate: {using: pair_and_island, count: 1, seed: 107, valid: are_words}
      steps:
        - {call: getWordLadderBFS, args: {end: !ref island}, check: no_ladder, hint: *no_ladder}
        - call: getWordLadderBFS
          check: valid_ladder
          hint: &earlier {wrong: A search must not depend on an earlier one. Start each with a new set of visited words.}
        - {call: getWordLadderDFS, check: valid_ladder, hint: *earlier}
    - name: DFS first
      generate: {using: pair_and_island, count: 1, seed: 108, valid: are_words}
      steps:
        - {call: getWordLadderDFS, args: {end: !ref island}, check: no_ladder, hint: *no_ladder}
        - {call: getWordLadderDFS, check: valid_ladder, hint: *earlier}
        - {call: getWordLadderBFS, check: valid_ladder, hint: *earlier}

- group: The program, several commands
  points: 5
  limits: {time: 180s}
  hint: {wrong: 'The program answers every pair, in any letter case, until /quit.'}
  tests:
    - {name: Three pairs, generate: {using: session, count: 1, seed: 109, with: {pairs: [near, none, near]}}, check: answered}
    - name: Capitals
      limits: {time: 60s}
      generate: {using: session, count: 1, seed: 110, with: {pairs: [near], capitals: true, after_quit: true}}
      check: answered
