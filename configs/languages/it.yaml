# Italian.
numbers: {masculine_ordinal: spellout-ordinal-masculine, feminine_ordinal: spellout-ordinal-feminine,
  before_masculine: spellout-numbering, before_feminine: spellout-numbering}

tables:
  before_masculine: {"1": un}
  before_feminine: {"1": una}
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    Sig.: signor, sig.: signor, Sig.ra: signora, Dott.: dottor, dott.: dottor, Prof.: professor, prof.: professor,
    Ing.: ingegner, Avv.: avvocato, On.: onorevole, pag.: pagina, ca.: circa, es.: esempio, art.: articolo, vol.: volume,
  }
  # These may end a sentence too.
  abbreviations: {
    ecc.: eccetera, etc.: eccetera, a.C.: avanti Cristo, d.C.: dopo Cristo, s.l.m.: sul livello del mare, ab.: abitanti,
    S.p.A.: società per azioni,
  }

rules:
  - {when: '1 ', match: '(?<![\d.,:/-])1(?= (?:s[^aeiou ]|z|ps|gn)\p{Ll}*(?:o|(?<!ion)e)\b)', say: uno}
  - {when: '1 ', match: '(?<![\d.,:/-])1 (?=[aeiou]\p{Ll}+a\b)', say: "un'"}
  - {when: '\.\D', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: 'n[.°º] ?\d', match: '(?<![\w.])n[.°º] ?(?=\d)', say: 'numero '}
  - {when: &closing '(?:cc|tc|[CAm]|ab)\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}
  # Roman numerals are ordinals. Alone, I is an article.
  - {when: &roman '\b[IVX]+\b', match: '\b(%{roman})(?= (?:[gG]uerra|edizione|legislatura|dinastia|[aA]rmata)\b)', say: '{1|roman|feminine_ordinal}'}
  - {when: *roman, match: '(?<=\b(?:Elisabetta|Caterina|Maria|Isabella) )(I{1,3})\b', say: '{1|roman|feminine_ordinal}'}
  - {when: *roman, match: '\b(?:(?=[IVX]{2}|. secolo|. millennio)|(?<=\p{Lu}\p{Ll}{2,} )(?=[IV]\b(?!\. \p{Lu})))(%{roman})\b', say: '{1|roman|masculine_ordinal}'}
  - {when: '\d°', match: '(?<![\d.,])(\d{1,3})°(?= \p{L}{2})', say: '{1|masculine_ordinal}'}

# espeak-ng spells out the letters of ch'. Its h only keeps the c hard, so the words are joined.
before_g2p:
  - ['(?i)\b(ch)''(?=[eèéiì])', '\1']
  - ['(?i)\bch''', c]
reading:
  noun_genders: it
  agreeing: {masculine: before_masculine, feminine: before_feminine}
  # espeak-ng stresses the parts of a long number rightly only when they stand apart.
  respell:
    - {match: '(?<=cento|mila|mille)(?=[a-z])(?!mila|tt|s?esim)', say: ' '}
  words: {range: a, plus: più, per: per, of: di, dot: punto, at: chiocciola, slash: barra, dash: trattino, underscore: trattino basso,
    less: meno di, greater: più di, at_most: al massimo, at_least: almeno, squared: al quadrato, cubed: al cubo, power: elevato a}
  years: false
  date: {"1": 'primo {month|month} {year|year}', other: '{day|cardinal} {month|month} {year|year}'}
  time: {"00": '{hour|cardinal-feminine}', other: '{hour|cardinal-feminine} e {minute|int|cardinal}'}
  time_with_seconds: '{hour|cardinal-feminine} e {minute|minutes} e {second|seconds}'
  fraction: {
    1/2: un mezzo, /2: '{top|cardinal} mezzi', one: 'un {bottom|masculine_ordinal}',
    other: '{top|cardinal} {bottom|ordinal-masculine-plural}',
  }
  mixed_fraction: {1/2: '{whole|cardinal} e mezzo', other: '{whole|cardinal} e {fraction}'}
  symbols: {s: duration-second, t: tonne, V: volt, W: power-watt, A: ampere}
  names: {GBP: {one: sterlina, other: sterline}, percent: percento}
  genders: {feminine: [GBP, INR, TRY, duration-hour, tonne, mass-pound]}
  cents: {EUR: &centesimo {one: centesimo, other: centesimi}, USD: *centesimo, GBP: penny, RUB: {one: copeco, other: copechi}}

templates: {
  ta: '{1}', tutto attaccato: '{1}', m: '{1}', converti: '{measure}', senza fonte: '{1?}', citazione necessaria: '{1?}',
  sf: '{1?}', chiarire: '{1?}', maiuscoletto: '{1}', bandiera: '', cita: '', cita libro: '', cita web: '', data: '{date}',
}
end_sections: [Note, Bibliografia, Voci correlate, Altri progetti, Collegamenti esterni]
