- group: Edges
  points: 4
  suite: tests/EdgesTest.java
  hint: Read again what the README says about equal items, iterators and `removeIf`.
