- group: Wrapping round
  points: 3
  hint: After the last place in the array comes the first.
  tests:
    - name: More jobs than places
      steps:
        - {call: RingQueue, args: {capacity: 2}, as: queue}
        - {call: Job, args: {name: map, pages: 2}, as: map}
        - {call: Job, args: {name: thesis, pages: 90}, as: thesis}
        - {call: Job, args: {name: ticket, pages: 1}, as: ticket}
        - {call: queue.add, args: {job: !ref map}}
        - {call: queue.add, args: {job: !ref thesis}}
        - {call: queue.remove, oracle: reference}
        - {call: queue.add, args: {job: !ref ticket}}
        - {call: queue.waiting, oracle: reference}
        - {call: queue.remove, oracle: reference}
        - {call: queue.remove, oracle: reference}
        - {get: queue.size, returns: 0}
