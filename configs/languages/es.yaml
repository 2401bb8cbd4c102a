# Spanish.
split_hyphens: true
numbers:
  cardinal: spellout-numbering
  masculine_ordinal: spellout-ordinal-masculine
  feminine_ordinal: spellout-ordinal-feminine
  part: spellout-ordinal-masculine

tables:
  # These stand before a name or a number, so their full stop never ends a sentence.
  titles: {
    Sr.: señor, Sra.: señora, Srta.: señorita, Sres.: señores, Dr.: doctor, Dra.: doctora, Prof.: profesor,
    Lic.: licenciado, Ing.: ingeniero, Gral.: general, Dña.: doña, Sto.: santo, Sta.: santa, Av.: avenida,
    Avda.: avenida, Ud.: usted, Uds.: ustedes, Vd.: usted, pág.: página, págs.: páginas, núm.: número, n.º: número,
    N.º: número, nº: número, Nº: número, n.°: número, vol.: volumen, cap.: capítulo, aprox.: aproximadamente,
    p. ej.: por ejemplo, p.ej.: por ejemplo, vs.: versus, St.: san,
  }
  # These may end a sentence too.
  abbreviations: {
    etc.: etcétera, EE. UU.: Estados Unidos, EE.UU.: Estados Unidos, EE. UU: Estados Unidos, EE.UU: Estados Unidos,
    EEUU: Estados Unidos, a. C.: antes de Cristo, a.C.: antes de Cristo, d. C.: después de Cristo,
    d.C.: después de Cristo, a. c.: antes de Cristo, d. c.: después de Cristo, S. A.: sociedad anónima, S.A.: sociedad anónima, Cía.: compañía, Jr.: júnior,
    hab.: habitantes,
    m s. n. m.: metros sobre el nivel del mar, msnm: metros sobre el nivel del mar,
  }
  month_names: {
    enero: "", febrero: "", marzo: "", abril: "", mayo: "", junio: "", julio: "", agosto: "", septiembre: "",
    octubre: "", noviembre: "", diciembre: "",
  }
  plural_ending: {one: "", other: s, many: s}
  # The parts of a whole are the ordinals, but for these.
  part: {
    "20": veinteavo, "30": treintavo, "40": cuarentavo, "50": cincuentavo, "60": sesentavo, "70": setentavo,
    "80": ochentavo, "90": noventavo,
  }
  queens: {Isabel: Isabel, María: María, Juana: Juana, Catalina: Catalina, Margarita: Margarita, Victoria: Victoria}

rules:
  - {when: &half_day '\d ?[ap]\.? ?m\b', match: '(?<![\d.,])([01]?\d)\.(?=[0-5]\d ?[ap]\.? ?m\b)', say: '{1}:'}
  - {when: *half_day, match: '(?<=\b(?:0?[89]|1[01])(?::\d\d)?) ?p\.? ?m\b(?:\.(?!$| \p{Lu}))?', say: ' de la noche'}
  - {when: *half_day, match: '(?<=\b12(?::\d\d)?) ?a\.? ?m\b(?:\.(?!$| \p{Lu}))?', say: ' de la noche'}
  - {when: *half_day, match: '(?<=\d) ?p\.? ?m\b(?:\.(?!$| \p{Lu}))?', say: ' de la tarde'}
  - {when: *half_day, match: '(?<=\d) ?a\.? ?m\b(?:\.(?!$| \p{Lu}))?', say: ' de la mañana'}
  - {when: '\.\D|[nN]º', match: '(?<![\w.])(%{titles}) ?(?=[\w¿¡"«])', say: '{1|titles} '}
  - when: &closing '(?:etc|UU|[CAcm]|Cía|Jr|hab)\.|UU|msnm'
    match: '(?<![\w.])(%{abbreviations})(?<=\.)(?=$| [\p{Lu}¿¡])'
    say: '{1|abbreviations}.'
  - {when: *closing, match: '(?<![\w.])(%{abbreviations})(?!\w)', say: '{1|abbreviations}'}

  # Centuries are cardinals. Rulers are ordinals up to the tenth, and cardinals after it.
  - {when: &century '[sS](?:iglos?|\.) [IVXivx]', match: '\b[sS]\. (?=%{roman}\b)', say: 'siglo '}
  - {when: *century, match: '(?<=\b[sS]iglos? (?:\w+(?: y | al |, |-))?)(%{roman}|[ivx]+)\b', say: '{1|roman|cardinal}'}
  - {when: &roman '\b[IVX]+\b', match: '\b(%{queens}) (I{1,3}|IV|VI{0,3}|IX)\b', say: '{1} {2|roman|feminine_ordinal}'}
  - {when: *roman, match: '\b(I|II) (?=Guerra|República)', say: '{1|roman|feminine_ordinal} '}
  - {when: *roman, match: '(?<=\p{Lu}\p{Ll}{2,} )(?<!Rayos |Bowl )(I{1,3}|IV|VI{0,3}|IX|X)\b(?!-|(?<=\b\w)\. \p{Lu})', say: '{1|roman|masculine_ordinal}'}

  - when: &date '(?i)\d (?:de )?(?:ene|feb|mar|abr|may|jun|jul|ago|sep|oct|nov|dic)'
    match: '(?i)(?<![\d.,])(\d\d?) (?=(?:%{month_names})\b)'
    say: '{1} de '
  - {when: *date, match: '(?i)(?<![\d.,])0?1 (?=de (?:%{month_names})\b)', say: 'primero '}

# Below a hundred, the name of a part is one word: treintaidosavo. Above, it is "over" the number.
joins:
  - {match: '^(.*?) (\w*cient[oa]s? .*|(?:\w+ )?mil .*)‿avos?$', say: '{1} sobre {2}'}
  - {match: '^un sobre', say: uno sobre}
  - {match: ' y (?=\w+‿avo)', say: i}
  - {match: '(?<=un)o(?=‿avo)', say: ''}
  - {match: 'é(?=i?s‿avo)', say: e}
  - {match: 'ó(?=s‿avo)', say: o}

reading:
  noun_genders: es
  agreeing: {masculine: masculine, feminine: feminine}
  respell:
    - {match: '^décimo (primer|segund|tercer|cuart|quint|sext|séptim|noven)', say: 'decimo{1}'}
    - {match: octingésim, say: octingentésim}
  words: {range: a, plus: más, per: por, of: de, dot: punto, at: arroba, slash: barra, dash: guion, underscore: guion bajo,
    less: menos de, greater: más de, at_most: como máximo, at_least: al menos, squared: al cuadrado, cubed: al cubo, power: elevado a}
  years: false
  date: {"1": 'primero de {month|month} de {year|year}', other: '{day|cardinal} de {month|month} de {year|year}'}
  time: {
    "00": '{hour|cardinal-feminine}', "15": '{hour|cardinal-feminine} y cuarto', "30": '{hour|cardinal-feminine} y media',
    other: '{hour|cardinal-feminine} y {minute|int|cardinal}',
  }
  time_with_seconds: '{hour|hours} {minute|minutes} y {second|seconds}'
  time_marks: [h, horas, hs]
  fraction: {
    1/2: medio, /2: '{top|masculine} medios', 1/3: un tercio, /3: '{top|masculine} tercios',
    one: 'un {bottom|part}', other: '{top|masculine} {bottom|part}s', large: '{top|masculine} {bottom|cardinal}‿avo{top|plural|plural_ending}',
  }
  mixed_fraction: '{whole|cardinal} y {fraction}'
  scales: {mil millones: mil millones, trillón: trillón, trillones: trillones}
  symbols: {s: duration-second, seg: duration-second, gr: mass-gram, Rs: INR, rs: INR, V: volt, W: power-watt, t: tonne}
  names: {GBP: {one: libra, other: libras}, celsius: {one: grado centígrado, other: grados centígrados}}
  genders:
    cardinal: [percent, permille]
    feminine: [GBP, INR, ESP, TRY, SEK, NOK, DKK, duration-hour, length-mile, mile-per-hour, nautical-mile, length-yard,
      hectare, mass-pound, mass-ounce, kilocalorie, tonne]
  cents: {
    USD: &centavo {one: centavo, other: centavos}, MXN: *centavo, ARS: *centavo, BRL: *centavo,
    EUR: {one: céntimo, other: céntimos}, GBP: {one: penique, other: peniques},
  }

templates: {
  convertir: '{measure}', unidad: '{1} {2}', esd: ' ', siglo: 'siglo {1}', versalita: '{1}', cita requerida: '',
  harvnp: '', harvsp: '', refn: '', cita web: '', cita libro: '', bandera: '', fecha: '{1}/{2}/{3}', ac: '{1} a. C.',
  dc: '{1} d. C.', aclarar: '', actualizar: '', sinreferencias: '', ord: '{1}.º', nihongo: '{1}',
}
end_sections: [Referencias, Enlaces externos, Véase también, Notas, Bibliografía]
