- group: Totals
  points: 6
  hint: Add every price.
  limits: {time: 2s}
  tests:
    - &simple {call: total, args: {prices: [2, 3]}, returns: 5, unchanged: prices}
    - {<<: *simple, name: Nothing, args: {prices: []}, returns: 0, limits: {time: 1s}}
    - {name: No negative prices, call: total, args: {prices: [-1]}, raises: ValueError, hint: Check each price.}
    - call: total
      generate: {using: prices, count: 3, seed: 1, with: {most: 50}, valid: are_prices}
      oracle: reference
- group: Types
  points: 7
  tests:
    - {call: mean, args: {prices: [1, 1, 2]}, returns: 1.33, tolerance: 0.01}
    - {call: tidy, args: {prices: [2, 1]}, oracle: reference}
    - {call: stock, args: {names: [tea, no]}, returns: {tea: true, no: false}}
    - {call: first, args: {keyboard: "milk tea"}, returns: milk}
    - {call: echo, args: {value: [1, a, null, 2.5]}, returns: [1, a, null, 2.5]}
    - {call: lines, args: {name: prices.txt}, returns: 3}
    - {call: lines, args: {name: own.txt}, files: {own.txt: "a\nb\n"}, returns: 2}
- group: Pairs
  points: 2
  all_or_nothing: true
  tests:
    - {call: pair, args: {prices: [1, 2, 3, 4], budget: 5}, check: spends_budget}
    - {call: pair, args: {prices: [1, 2], budget: 9}, returns: null}
- group: Baskets
  points: 3
  tests:
    - steps:
        - {call: Basket, as: basket}
        - {call: basket.add, args: {price: 4}}
        - {call: basket.prices, returns: [4], as: held, hint: Keep what is added.}
        - {call: total, args: {prices: !ref held}, returns: 4}
    - {call: greet, stdin: "Al\n", stdout: Hello Al}
- group: Program
  points: 4
  tests:
    - {name: It prints, stdin: "2 3\n", stdout: "5", exit_code: 0}
    - {name: It writes, argv: [bill.txt], stdin: "2 3\n", writes: {bill.txt: "5"}}
    - {name: It writes as the reference does, argv: [bill.txt], stdin: "4\n", writes: [bill.txt], check: same_bill}
    - {name: It refuses words, stdin: "tea\n", exit_code: nonzero}
- {group: Recursion, points: 1, rule: {recursive: depth}}
- {group: No recursion, penalty: 1, rule: {not_recursive: true, except_in: depth}}
- {group: No sum, penalty: 1.5, rule: {forbid: sum, at_most: 1, except_in: mean, language: python}}
- {group: A loop, penalty: 1, rule: {require: loop}}
- {group: Imports, penalty: 1, rule: {imports: [sys, yaml, java.lang, java.io, java.nio, java.util]}}
- {group: Short functions, note: true, rule: {max_lines: 4}}
- {group: A plan, note: true, rule: {files: plan.txt}, hint: Hand in plan.txt.}
- {group: A name, note: true, rule: {header: "by \\w+"}}
- {group: Style, points: 2, manual: Clear names., evidence: style}
