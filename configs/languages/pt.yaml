# Portuguese. `pt` has Portugal's numbers and `pt-br` Brazil's.
numbers: {masculine_ordinal: spellout-ordinal-masculine, feminine_ordinal: spellout-ordinal-feminine}

tables:
  # These stand before another word, so their full stop never ends a sentence.
  titles: {
    Sr.: senhor, Sra.: senhora, Dr.: doutor, Dra.: doutora, Prof.: professor, Profa.: professora, Av.: avenida,
    Sto.: santo, Sta.: santa, pág.: página, n.º: número, nº: número, Nº: número, aprox.: aproximadamente,
    p. ex.: por exemplo, séc.: século, vol.: volume,
  }
  # These may end a sentence too.
  abbreviations: {
    etc.: etcétera, a.C.: antes de Cristo, a. C.: antes de Cristo, d.C.: depois de Cristo, d. C.: depois de Cristo,
    hab.: habitantes, Ltda.: limitada, Jr.: júnior,
  }

rules:
  - {when: '\.\D|[nN]º', match: '(?<![\w.])(%{titles}) ?(?=\w)', say: '{1|titles} '}
  - {when: &closing '(?:etc|C|hab|Ltda|Jr)\.', match: '(?<![\w.])(%{abbreviations})(?=$| \p{Lu})', say: '{1|abbreviations}.'}
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})', say: '{1|abbreviations}'}
  # Centuries are cardinals. Rulers are ordinals up to the tenth.
  - {when: &roman '\b[IVX]+\b', match: '(?<=\b[sS]éculos? (?:\w+(?: e | ao? |, |-))?)(%{roman})\b', say: '{1|roman|cardinal}'}
  - {when: *roman, match: '(?<=\b(?:Maria|Isabel|Catarina|Elizabeth) )(I{1,3})\b', say: '{1|roman|feminine_ordinal}'}
  - {when: *roman, match: '\b(I|II) (?=Guerra|República)', say: '{1|roman|feminine_ordinal} '}
  - {when: *roman, match: '(?<=\p{Lu}\p{Ll}{2,} )(I{1,3}|IV|VI{0,3}|IX)\b(?!-|(?<=\b\w)\. \p{Lu})', say: '{1|roman|masculine_ordinal}'}
  - {when: '\dh', match: '(?<![\d.,])([01]?\d|2[0-4])h(?=[0-5]\d(?:min)?\b)(\d\d)(?:min)?', say: '{1}:{2}'}
  - {when: '\dh', match: '(?<![\d.,:])0(\d)h\b', say: '{1} h'}

reading:
  noun_genders: pt
  agreeing: {feminine: feminine}
  words: {range: a, plus: mais, per: por, of: de, dot: ponto, and_cents: e, at: arroba, slash: barra, dash: hífen,
    less: menos de, greater: mais de, at_most: no máximo, at_least: pelo menos, squared: ao quadrado, cubed: ao cubo, power: elevado a}
  years: false
  decimal: '{whole|cardinal} vírgula {decimals|digits}'
  date: {"1": 'primeiro de {month|month} de {year|year}', other: '{day|cardinal} de {month|month} de {year|year}'}
  time: {"00": '{hour|hours}', other: '{hour|hours} e {minute|int|cardinal}'}
  time_with_seconds: '{hour|hours} e {minute|minutes} e {second|seconds}'
  time_marks: [h]
  fraction: {
    1/2: um meio, /2: '{top|cardinal} meios', 1/3: um terço, /3: '{top|cardinal} terços',
    one: '{top|cardinal} {bottom|masculine_ordinal}', other: '{top|cardinal} {bottom|masculine_ordinal}s',
    large: '{top|cardinal} {bottom|cardinal} avos',
  }
  mixed_fraction: '{whole|cardinal} e {fraction}'
  symbols: {s: duration-second, t: tonne, V: volt, W: power-watt}
  names: {
    GBP: {one: libra, other: libras}, BRL: {"0": reais, one: real, other: reais},
    duration-hour: {"0": horas, one: hora, other: horas}, duration-minute: {"0": minutos, one: minuto, other: minutos},
    duration-second: {"0": segundos, one: segundo, other: segundos},
  }
  genders: {feminine: [GBP, INR, duration-hour, length-mile, mile-per-hour, tonne, mass-pound, mass-ounce]}
  cents: {BRL: &centavo {one: centavo, other: centavos}, USD: *centavo, EUR: {one: cêntimo, other: cêntimos}}

templates: {
  séc: 'século {1}', -séc: 'século {1} a.C.', fmtn: '{1} {2?}', converter: '{measure}', carece de fontes: '',
  carece de fontes2: '{1}', nota de rodapé: '', harvref: '', ac: '{1} a.C.', dc: '{1} d.C.', ilc: '{1}', lknb: '{1} {2?}',
}
end_sections: [Referências, Ligações externas, Ver também, Notas, Bibliografia]
