# Swedish.
tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    bl.a.: bland annat, Bl.a.: bland annat, t.ex.: till exempel, T.ex.: till exempel, dvs.: det vill säga, d.v.s.: det vill säga,
    s.k.: så kallad, p.g.a.: på grund av, pga.: på grund av, t.o.m.: till och med, fr.o.m.: från och med, ca.: cirka,
    kl.: klockan, Kl.: klockan, nr.: nummer, resp.: respektive, inkl.: inklusive, exkl.: exklusive, enl.: enligt, f.d.: före detta,
  }
  # These may end a sentence too.
  abbreviations: {osv.: och så vidare, o.s.v.: och så vidare, m.m.: med mera, m.fl.: med flera, etc.: etcetera, f.Kr.: före Kristus, e.Kr.: efter Kristus}
rules:
  - {when: '\d\.\d', match: '(?<=\b[Kk]l(?:\.|ockan)? ?[012]?\d)\.(?=[0-5]\d\b)', say: ':'}
  - {when: '\.', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: '\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: '\.', match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}
reading:
  words: {range: till, per: per,
    less: mindre än, greater: större än, at_most: högst, at_least: minst, squared: i kvadrat, cubed: i kubik, power: upphöjt till}
  ordinals: [ordinal-reale]
  day_before_month: ordinal-reale
  date: '{day|ordinal-reale} {month|month} {year|year}'
  fraction: {
    1/2: en halv, one: 'en {bottom|ordinal-reale}del', other: '{top|cardinal} {bottom|ordinal-reale}delar',
  }
  mixed_fraction: '{whole|cardinal} och {fraction}'
  cents: {SEK: öre, EUR: cent, USD: cent}
end_sections: [Referenser, Källor, Noter, Externa länkar, Se även]
