# Each group is named after the verdict that its cases must get.
- group: passed
  points: 1
  tests:
    - {name: plain values, call: echo, args: {value: [1, 2.5, true, null, "é\t😀", {a: [no]}]}, returns: [1, 2.5, true, null, "é\t😀", {a: [no]}]}
    - {name: a big number, call: echo, args: {value: 123456789012345678901234567890}, returns: 123456789012345678901234567890}
    - {name: fresh state, call: count, returns: 1}
    - {name: fresh state again, call: count, returns: 1}
    - {name: state within a case, steps: [{call: count, returns: 1}, {call: count, returns: 2}]}
    - {name: a fresh folder, call: leaveFile, returns: false}
    - {name: a fresh folder again, call: leaveFile, returns: false}
    - {name: an unchanged argument, call: total, args: {numbers: [3, 1]}, returns: 4, unchanged: numbers}
    - {name: a float within tolerance, call: mean, args: {numbers: [0.1, 0.2]}, returns: 0.15}
    - {name: sets and dicts, call: initials, args: {words: [no, on, null]}, returns: {n: [no, null], o: [on]}}
    - {name: a stream, call: firstWord, args: {keyboard: "\n one two"}, returns: one}
    - {name: an optional result, call: firstWord, args: {keyboard: ""}, returns: null}
    - {name: printing, call: greet, args: {name: Zoë}, stdout: "Hello, Zoë!  \r\n\n"}
    - {name: deep recursion, call: depth, args: {n: 50000}, returns: 50000}
    - {name: an expected exception, call: misbehave, args: {how: raise}, raises: ValueError}
    - name: objects
      steps:
        - {call: Stack, as: s}
        - {call: s.push, args: {x: 1}}
        - {call: s.push, args: {x: 2}}
        - {call: s.pop, returns: 2, as: top}
        - {call: s.push, args: {x: !ref top}}
        - {call: drain, args: {stack: !ref s}, returns: [2, 1]}
    - {name: a program, stdin: "one\n", argv: [a b, é], stdout: "a b,é\none\n"}
    - {name: an exit status, stdin: "fail\n", exit_code: 3}
    - {name: files, files: {in.txt: "text\n"}, stdin: "copy\n", writes: {out.txt: "text\n"}}
- group: wrong
  points: 1
  tests:
    - {name: another value, call: total, args: {numbers: [1]}, returns: 2}
    - {name: one for true, call: echo, args: {value: 1}, returns: true}
    - {name: equals everything, call: misbehave, args: {how: equal}, returns: [1]}
    - {name: a huge result, call: misbehave, args: {how: huge}, returns: [1]}
    - {name: a circular result, call: misbehave, args: {how: circle}, returns: [1]}
    - {name: prints its answer, call: misbehave, args: {how: print}, returns: [1]}
    - {name: a changed argument, call: sortInPlace, args: {numbers: [2, 1]}, unchanged: numbers}
    - {name: no exception, call: total, args: {numbers: []}, raises: ValueError}
    - {name: other output, call: greet, args: {name: Al}, stdout: "Hello,  Al!"}
    - {name: a file not written, stdin: "one\n", writes: {out.txt: one}}
- group: crashed
  points: 1
  tests:
    - {name: an exception, call: misbehave, args: {how: raise}, returns: [1]}
    - {name: another exception, call: misbehave, args: {how: raise}, raises: IndexError}
    - {name: an exit, call: misbehave, args: {how: exit}, returns: [1]}
    - {name: a hard exit, call: misbehave, args: {how: halt}, returns: [1]}
    - {name: endless recursion, call: misbehave, args: {how: recurse}, returns: [1]}
    - {name: a missing function, call: absent, args: {n: 1}, returns: 1}
    - {name: a program that raises, stdin: "raise\n", stdout: ""}
    - {name: a program that fails, stdin: "fail\n", stdout: ""}
- group: time_limit
  points: 1
  limits: {time: 500ms}
  tests:
    - {name: a loop that catches everything, call: misbehave, args: {how: loop}, returns: [1]}
    - {name: a sleep, call: misbehave, args: {how: sleep}, returns: [1]}
- group: memory_limit
  points: 1
  tests:
    - {name: one huge allocation, call: misbehave, args: {how: allocate}, returns: [1]}
    - {name: steady growth, call: misbehave, args: {how: grow}, returns: [1]}
- group: output_limit
  points: 1
  tests:
    - {name: endless printing, call: misbehave, args: {how: flood}, returns: [1]}
    - {name: endless complaining, call: misbehave, args: {how: complain}, returns: [1]}
