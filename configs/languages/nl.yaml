# Dutch.
tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    bijv.: bijvoorbeeld, Bijv.: bijvoorbeeld, bv.: bijvoorbeeld, o.a.: onder andere, d.w.z.: dat wil zeggen, m.b.t.: met betrekking tot,
    i.p.v.: in plaats van, i.v.m.: in verband met, t.o.v.: ten opzichte van, a.u.b.: alstublieft, ca.: circa, nr.: nummer,
    incl.: inclusief, excl.: exclusief, dhr.: de heer, Dhr.: de heer, mevr.: mevrouw, Mevr.: mevrouw, dr.: doctor, blz.: bladzijde,
  }
  # These may end a sentence too.
  abbreviations: {enz.: enzovoort, etc.: et cetera, e.d.: en dergelijke, v.Chr.: voor Christus, n.Chr.: na Christus}
rules:
  - {when: '\.', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: '\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: '\.', match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}
reading:
  # Without its accents, the number is read as the article.
  respell:
    - {match: '\been\b', say: één}
  words: {range: tot, per: per,
    less: minder dan, greater: meer dan, at_most: hoogstens, at_least: minstens, squared: kwadraat, cubed: tot de derde, power: tot de macht}
  time: {"00": '{hour|cardinal} uur', other: '{hour|cardinal} uur {minute|int|cardinal}'}
  time_marks: [uur]
  fraction: {1/2: een half, other: '{top|cardinal} {bottom|ordinal}'}
  cents: {EUR: cent, USD: cent}
end_sections: [Externe links, Zie ook, Bronnen, Referenties, Noten]
