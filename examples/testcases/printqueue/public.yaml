- group: Order
  points: 4
  hint: The job that came first leaves first.
  tests:
    - name: Two jobs
      steps:
        - {call: RingQueue, as: queue}
        - {call: Job, args: {name: essay, pages: 4}, as: essay}
        - {call: Job, args: {name: poster, pages: 1}, as: poster}
        - {call: queue.add, args: {job: !ref essay}}
        - {call: queue.add, args: {job: !ref poster}}
        - {call: queue.waiting, returns: [{name: essay, pages: 4}, {name: poster, pages: 1}]}
        - {call: queue.remove, returns: {name: essay, pages: 4}}
        - {get: queue.size, returns: 1}

- group: Limits
  points: 3
  tests:
    - name: A full queue
      steps:
        - {call: RingQueue, args: {capacity: 1}, as: queue}
        - {call: Job, args: {name: essay, pages: 4}, as: essay}
        - {call: queue.add, args: {job: !ref essay}}
        - {get: queue.full, returns: true}
        - {call: queue.add, args: {job: !ref essay}, raises: IllegalStateException, message: {contains: full}}
    - name: An empty queue
      steps:
        - {get: DEFAULT_CAPACITY, returns: 3}
        - {call: RingQueue, as: queue}
        - {get: queue.full, returns: false}
        - {call: queue.remove, raises: NoSuchElementException}

- {group: No ready-made queue, penalty: 3, rule: {forbid: [ArrayDeque, LinkedList]}}
