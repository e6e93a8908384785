format: 1
title: Introduction to Programming
timezone: America/New_York
roster: roster.csv
staff: staff.csv
exceptions: exceptions.csv
late: {penalty: 10%, per: 1d, grace: 15m, most: 50%, free_days: 2, closes: 5d}
reveal: failed
categories:
  homework: {assignments: "hw*", weight: 60}
  projects: {assignments: [p1], weight: 40}
