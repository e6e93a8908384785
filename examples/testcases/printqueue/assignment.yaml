format: 1
title: A print queue
entry: {java: RingQueue}
provided: support
limits: {time: 5s}
api: |
  Job(name: str, pages: int)
  Job.name: str
  Job.pages: int
  DEFAULT_CAPACITY: int
  RingQueue(capacity: int = 3)
  RingQueue.size: int
  RingQueue.full: bool
  RingQueue.add(job: Job) -> None
  RingQueue.remove() -> Job
  RingQueue.waiting() -> list[Job]
