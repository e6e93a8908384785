format: 1
title: A sorted list
entry: {java: SortedList}
limits: {time: 5s}
