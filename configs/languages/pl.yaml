# Polish. espeak-ng leaves z hard before -ił and a few other endings.
before_g2p:
  - ['(?<![rdcsRDCS])z(?=i[^aąeęoóu])', ź]
rules:
  # After 1, the noun's ending shows its gender and the accusative.
  - {when: &one '1 ', match: '(?<![\d.,:/-])1(?= \p{Ll}{2,}[ęą]\b)(?! (?:się|imię))', say: jedną}
  - {when: *one, match: '(?<![\d.,:/-])1(?= \p{Ll}{3,}a\b)(?! (?:stycznia|marca|kwietnia|maja|czerwca|lipca|sierpnia|września|października|listopada|grudnia))', say: jedna}
  - {when: *one, match: '(?<![\d.,:/-])1(?= \p{Ll}{3,}(?<!eg)o\b)', say: jedno}
  # After 2, these endings are nearly always a feminine noun's.
  - {when: '2 ', match: '(?<![\d.,:/-])2(?= (?:\p{Ll}+(?:[żźćńl]ki|ówki|anki|ości|cje|sje|iny|yny|ice)|osoby|minuty|sekundy|kobiety)\b)', say: dwie}
reading:
  noun_genders: pl
  agreeing: {feminine: feminine, neuter: neuter}
  words: {less: mniej niż, greater: więcej niż, squared: do kwadratu, cubed: do sześcianu, power: do potęgi}
