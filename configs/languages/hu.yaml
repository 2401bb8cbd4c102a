# Hungarian. Before another word, two is "két".
tables:
  # The stem of a day of the month, before its ending.
  day: {"1": elsej, "01": elsej}
numbers: {day: spellout-ordinal}
rules:
  - {when: '\d\.?-', match: '(?<![\d.,])([0-3]?\d)\.?-j?([áé](?:n|ig|t[óő]l|r[ae]|t)|[ae]i?|i)\b', say: '{1|day}{2}'}
reading:
  respell:
    - {match: 'kettő(?=ezer|milli|száz)', say: két}
  suffixes: true
  fraction: {1/2: fél, other: '{top|cardinal} per {bottom|cardinal}'}
  time: {"00": '{hour|cardinal} óra', other: '{hour|cardinal} óra {minute|int|cardinal} perc'}
end_sections: [Jegyzetek, Források, További információk, Kapcsolódó szócikkek]
