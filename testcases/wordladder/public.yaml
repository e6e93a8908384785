# Pairs are drawn from the dictionary, so the cases stay right when staff replace it.

- group: parse
  points: 6
  tests:
    - {name: Two words, call: parse, args: {keyboard: "brain storm\n"}, check: parsed}
    - {name: Spaces and tabs, call: parse, args: {keyboard: "  light \t\t heavy \n"}, check: parsed}
    - {name: A word on each line, call: parse, args: {keyboard: "black\n\nwhite\n"}, check: parsed}
    - {name: Capitals, call: parse, args: {keyboard: "Sleep DREAM\n"}, check: parsed}
    - {name: /quit, call: parse, args: {keyboard: "/quit\n"}, check: parsed}

- group: printLadder
  points: 6
  hint: {crashed: 'printLadder must work from its argument alone, with no search before it.'}
  tests:
    - {name: A ladder, call: printLadder, args: {ladder: [sleep, sheep, sheet, sweet]}, check: printed_ladder}
    - {name: One rung, call: printLadder, args: {ladder: [stone, store, shore]}, check: printed_ladder}
    - {name: No ladder, call: printLadder, args: {ladder: [smart, aloof]}, check: printed_ladder}

- group: BFS finds a ladder
  points: 8
  tests:
    - {call: getWordLadderBFS, generate: {using: near_pair, count: 3, seed: 1, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderBFS, generate: {using: far_pair, count: 1, seed: 2, valid: are_words}, check: valid_ladder}

- group: DFS finds a ladder
  points: 8
  tests:
    - {call: getWordLadderDFS, generate: {using: near_pair, count: 3, seed: 3, valid: are_words}, check: valid_ladder}
    - {call: getWordLadderDFS, generate: {using: far_pair, count: 1, seed: 4, valid: are_words}, check: valid_ladder}

- group: No ladder
  points: 4
  hint: {wrong: 'Where there is no ladder, return [start, end].'}
  tests:
    - {call: getWordLadderBFS, generate: {using: unconnected_pair, count: 1, seed: 5, valid: are_words}, check: no_ladder}
    - {call: getWordLadderDFS, generate: {using: unconnected_pair, count: 1, seed: 6, valid: are_words}, check: no_ladder}

- group: BFS ladders are shortest
  points: 4
  tests:
    - {call: getWordLadderBFS, generate: {using: middling_pair, count: 3, seed: 7, valid: are_words}, check: shortest_ladder}

- group: Results are lower case
  points: 3
  tests:
    - {call: getWordLadderBFS, generate: {using: near_pair, count: 1, seed: 8, valid: are_words}, check: lower_case}
    - {call: getWordLadderDFS, generate: {using: near_pair, count: 1, seed: 9, valid: are_words}, check: lower_case}

- group: Repeated searches
  points: 4
  limits: {time: 60s}
  tests:
    - name: BFS, there and back
      generate: {using: near_pair, count: 1, seed: 10, valid: are_words}
      steps:
        - {call: getWordLadderBFS, check: valid_ladder}
        - {call: getWordLadderBFS, args: {start: !ref end, end: !ref start}, check: valid_ladder}
    - name: DFS, there and back
      generate: {using: near_pair, count: 1, seed: 11, valid: are_words}
      steps:
        - {call: getWordLadderDFS, check: valid_ladder}
        - {call: getWordLadderDFS, args: {start: !ref end, end: !ref start}, check: valid_ladder}

- group: The program
  points: 5
  limits: {time: 60s}
  tests:
    - {name: One pair, generate: {using: session, count: 1, seed: 12, with: {pairs: [near]}}, check: answered}
    - name: Stops at /quit
      generate: {using: session, count: 1, seed: 13, with: {pairs: [near], after_quit: true}}
      check: answered

- {group: DFS is recursive, points: 5, rule: {recursive: getWordLadderDFS}}
- group: No exit calls
  penalty: 5
  rule: {forbid: exit, except_in: [makeDictionary]}
  hint: Only the template's makeDictionary, under that name, may exit. Elsewhere, return; the program ends when main does.
- {group: Allowed imports, penalty: 5, rule: {imports: [java.lang, java.io, java.util], language: java}}

- {group: One Scanner on the keyboard, note: true, rule: {forbid: Scanner(System.in), at_most: 1, language: java}}
- {group: The Scanner is made in main, note: true, rule: {forbid: Scanner(System.in), except_in: main, language: java}}
- {group: Calls makeDictionary, note: true, rule: {require: makeDictionary}}
- group: Names and EIDs
  note: true
  rule: {header: '\b[a-z]{2,4}[0-9]{2,6}\b'}
  hint: The comment at the top of the file does not seem to give names and EIDs.

- group: DFS keeps ladders short
  points: 5
  manual: A sound method for shortening ladders, explained in a comment.
  rubric:
    - {points: -5, text: Nothing keeps the ladders short}
    - {points: -2, text: The method often fails to shorten them}
    - {points: -2, text: No comment explains the method}
  evidence: ladder_lengths
  limits: {time: 10s}
- group: Test plan
  points: 5
  manual: test_plan.pdf, with five non-trivial cases each for DFS and BFS.
  rubric:
    - {points: -5, text: There is no test plan}
    - {points: -2, text: Fewer than five cases for DFS}
    - {points: -2, text: Fewer than five cases for BFS}
    - {points: -1, text: Some cases are trivial}
  evidence: test_plan
- group: Team plan
  points: 2
  manual: team_plan.pdf shows how the work was shared.
  rubric: [{points: -2, text: There is no team plan}, {points: -1, text: It does not say who did what}]
  evidence: team_plan
- group: Comments
  points: 3
  manual: The comments make the design easy to follow.
  rubric:
    - {points: -3, text: There are almost no comments}
    - {points: -1, text: Some functions do not say what they do}
    - {points: -1, text: Comments only repeat the code}
